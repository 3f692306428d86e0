/* No interrupt is taken between sti and the next instruction, so no wake-up is missed. */
    .text
    .globl sleep_in_hlt, sleep_in_mwait, about_to_hlt, about_to_mwait, woken

sleep_in_mwait:
    mov %rsi, %rax
    xor %ecx, %ecx
    xor %edx, %edx
    monitor
    mov %edi, %eax
    sti
about_to_mwait:
    mwait
    jmp woken

sleep_in_hlt:
    sti
about_to_hlt:
    hlt
woken:
    cli
    ret
