/* CR4.LA57 can only change while paging is off. The code and the root lie below 4 GiB. */
#include "kernel/cpu/x86.h"

#define SELECTOR_CODE32 0x18

    .text
    .globl enable_five_levels
    .hidden enable_five_levels
enable_five_levels:
    sgdt firmware_gdt(%rip)
    mov %cs, %r8d
    lea gdt(%rip), %rax
    mov %rax, gdt_pointer + 2(%rip)
    lgdt gdt_pointer(%rip)
    lea 2f(%rip), %rsi
    lea 1f(%rip), %rax
    push $SELECTOR_CODE32
    push %rax
    lretq

    .code32
1:  mov %cr0, %edx
    mov $CR0_BASIC, %eax
    mov %eax, %cr0
    mov %cr4, %eax
    or $CR4_LA57, %eax
    mov %eax, %cr4
    mov %edi, %cr3
    mov %edx, %cr0
    push $SELECTOR_CODE
    push %esi
    lret

    .code64
2:  lgdt firmware_gdt(%rip)
    lea 3f(%rip), %rax
    push %r8
    push %rax
    lretq
3:  ret

    .data
gdt:
    .quad 0, DESCRIPTOR_CODE, DESCRIPTOR_DATA, DESCRIPTOR_CODE32
gdt_pointer:
    .short gdt_pointer - gdt - 1
    .quad 0
firmware_gdt:
    .skip 10
