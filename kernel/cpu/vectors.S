/* The entry of every exception and interrupt. */
#include "kernel/cpu/traps.h"

#define FXSAVE_SIZE 512

    .text
    .globl trap_stubs
    .balign TRAP_STUB_SIZE
trap_stubs:
    vector = 0
    .rept VECTOR_COUNT
    push $vector
    jmp trap_entry
    .balign TRAP_STUB_SIZE
    vector = vector + 1
    .endr

trap_entry:
    /* The processor aligned the stack first, so its parity tells whether it pushed an error code. */
    test $8, %spl
    jnz 1f
    push (%rsp)
1:  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    lea 9 * 8(%rsp), %rdi
    sub $FXSAVE_SIZE, %rsp
    fxsave64 (%rsp)
    cld
    call trap_dispatch
    fxrstor64 (%rsp)
    add $FXSAVE_SIZE, %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    add $16, %rsp
    iretq
