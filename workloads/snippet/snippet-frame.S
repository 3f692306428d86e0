/* Runs a snippet, which may change any register. The untimed reset runs the file INIT and keeps the
 * registers that it leaves; run takes them up again and executes UNROLL copies of BODY.
 * XMM, YMM, ZMM and MASKS have a bit for each register that the snippet names. */
#define CALLEE_SAVED rbx, rbp, rsp, r12, r13, r14, r15
#define POINTERS     r14, rdi, rsi, rbp, rsp
#define OTHERS       rax, rbx, rcx, rdx, r8, r9, r10, r11, r12, r13, r15
#define VECTORS_AT   128
#define MASKS_AT     (VECTORS_AT + 32 * 64)
#define FILE_SIZE    (MASKS_AT + 8 * 8)

.macro store instruction, register, address
    \instruction %\register, \address(%rip)
.endm

.macro load instruction, register, address
    \instruction \address(%rip), %\register
.endm

.macro move_general move, file, registers:vararg
    .set slot, 0
    .irp register, \registers
        \move movq, \register, (\file+slot)
        .set slot, slot + 8
    .endr
.endm

.macro move_vector move, file, n
    .if (ZMM >> \n) & 1
        \move vmovups, zmm\n, (\file+VECTORS_AT+64*\n)
    .elseif (YMM >> \n) & 1
        \move vmovups, ymm\n, (\file+VECTORS_AT+64*\n)
    .elseif ((XMM >> \n) & 1) && (\n >= 16 || YMM || ZMM)
        \move vmovups, xmm\n, (\file+VECTORS_AT+64*\n)
    .elseif (XMM >> \n) & 1
        \move movups, xmm\n, (\file+VECTORS_AT+64*\n)
    .endif
    .if (MASKS >> \n) & 1
        \move kmovq, k\n, (\file+MASKS_AT+8*\n)
    .endif
.endm

.macro move_all move, file
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        move_vector \move, \file, \n
    .endr
    move_general \move, \file, POINTERS, OTHERS
.endm

.macro begin name, file
    .p2align 4
    .globl \name
    .type \name, @function
\name:
    move_general store, callers_registers, CALLEE_SAVED
    move_all load, \file
    lfence
.endm

.macro finish name
    lfence
    move_general load, callers_registers, CALLEE_SAVED
    cld
    .if YMM || ZMM
        vzeroupper
    .endif
    xor %eax, %eax
    ret
    .size \name, . - \name
.endm

    .text
    begin nf_snippet_reset, nf_snippet_pointers
    .incbin INIT
    move_all store, prepared_registers
    finish nf_snippet_reset

    begin nf_snippet_frame, prepared_registers
    finish nf_snippet_frame

    begin nf_snippet_run, prepared_registers
    .rept UNROLL
        .incbin BODY
    .endr
    finish nf_snippet_run

    .bss
    .p2align 4
    .globl nf_snippet_pointers
nf_snippet_pointers: /* the registers before init: the pointers, then zeros */
    .zero FILE_SIZE
prepared_registers:
    .zero FILE_SIZE
callers_registers:
    .zero 64

    .section .note.GNU-stack, "", @progbits
