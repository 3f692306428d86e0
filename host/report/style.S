/* style.css, as a string. */
    .section .rodata
    .globl report_style
report_style:
    .incbin "host/report/style.css"
    .byte 0

    .section .note.GNU-stack, "", @progbits
