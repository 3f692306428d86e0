/* Where another CPU starts, in real mode. It is copied to any page below 1 MiB, so it finds its own
 * address first, and keeps that in EBX. */
#include "kernel/cpu/x86.h"

#define AT(symbol)      (symbol - trampoline_start)
#define SELECTOR_CODE32 0x18

/* struct start_parameters */
#define START_CR4         AT(trampoline_parameters)
#define START_LOADER_ROOT START_CR4 + 4
#define START_ROOT        START_CR4 + 8
#define START_STACK_TOP   START_CR4 + 16
#define START_CPU         START_CR4 + 24

.macro store_address symbol, place
    lea AT(\symbol)(%ebx), %eax
    mov %eax, AT(\place)
.endm

    .section .rodata
    .globl trampoline_start, trampoline_parameters
    .balign 8
    .code16
trampoline_start:
    cli
    cld
    mov %cs, %ax
    mov %ax, %ds
    movzwl %ax, %ebx
    shl $4, %ebx
    store_address gdt, gdt_base
    store_address protected_mode, protected_target
    store_address long_mode, long_target
    lgdtl AT(gdt_pointer)
    mov $CR0_BASIC, %eax
    mov %eax, %cr0
    ljmpl *AT(protected_target)

    .code32
protected_mode:
    mov $SELECTOR_DATA, %eax
    mov %eax, %ds
    mov %eax, %ss
    mov START_CR4(%ebx), %eax
    mov %eax, %cr4
    mov START_LOADER_ROOT(%ebx), %eax
    enable_long_mode
    ljmp *AT(long_target)(%ebx)

    .code64
long_mode:
    mov %ebx, %ebx
    mov START_ROOT(%rbx), %rax
    mov START_STACK_TOP(%rbx), %rsp
    mov START_CPU(%rbx), %rdi
    mov $other_cpu_entry, %rcx
    jmp *%rcx

    .balign 8
gdt:
    .quad 0, DESCRIPTOR_CODE, DESCRIPTOR_DATA, DESCRIPTOR_CODE32
gdt_pointer:
    .short gdt_pointer - gdt - 1
gdt_base:
    .long 0
protected_target:
    .long 0
    .short SELECTOR_CODE32
long_target:
    .long 0
    .short SELECTOR_CODE
    .balign 8
trampoline_parameters:

    .text
other_cpu_entry:
    mov %rax, %cr3
    call other_cpu_main
