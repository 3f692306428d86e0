/* Long mode to real mode and back: Intel SDM volume 3, "Switching Back to Real-Address Mode". */
#include "boot/bios/thunk.h"
#include "kernel/cpu/x86.h"

#define LOW(symbol) (symbol - thunk_start + THUNK_ADDRESS)

#define SELECTOR_CODE32 0x18
#define SELECTOR_CODE16 0x20
#define SELECTOR_DATA16 0x28

.macro load_data_segments value
    mov $\value, %ax
    .irp segment, ds, es, fs, gs, ss
    mov %ax, %\segment
    .endr
.endm

    .section .rodata
    .globl thunk_start, thunk_end
    .balign 8
    .code64
thunk_start:
    push_callee_saved
    mov %rsp, LOW(saved_rsp)
    mov %cr3, %rax
    mov %eax, LOW(saved_cr3)
    sgdt LOW(saved_gdt)
    lgdt LOW(gdt_pointer)
    mov $THUNK_ADDRESS, %esp
    push $SELECTOR_CODE32
    push $LOW(1f)
    lretq

    .code32
1:  mov $CR0_BASIC, %eax
    mov %eax, %cr0
    mov $MSR_EFER, %ecx
    rdmsr
    and $~EFER_LME, %eax
    wrmsr
    xor %eax, %eax
    mov %eax, %cr4 /* a BIOS that turns paging on does not expect PAE */
    ljmp $SELECTOR_CODE16, $LOW(1f)

    .code16
1:  load_data_segments SELECTOR_DATA16
    mov $CR0_BASIC & ~CR0_PE, %eax
    mov %eax, %cr0
    ljmp $0, $LOW(1f)
1:  load_data_segments 0
    lidtl LOW(real_idt_pointer)
    mov %di, %ax
    mov %si, %dx
    mov $PACKET_ADDRESS, %si
    sti
    int $0x13
    cli
    setc %bl
    movzbl %bl, %ebx
    shl $16, %ebx
    mov %ax, %bx

    lgdtl %cs:LOW(gdt_pointer)
    mov $CR0_BASIC, %eax
    mov %eax, %cr0
    ljmpl $SELECTOR_CODE32, $LOW(1f)

    .code32
1:  load_data_segments SELECTOR_DATA
    mov $CR4_BASIC, %eax
    mov %eax, %cr4
    mov LOW(saved_cr3), %eax
    enable_long_mode
    ljmp $SELECTOR_CODE, $LOW(1f)

    .code64
1:  lgdt LOW(saved_gdt)
    mov LOW(saved_rsp), %rsp
    cld
    mov %ebx, %eax
    pop_callee_saved
    ret

    .balign 8
gdt:
    .quad 0, DESCRIPTOR_CODE, DESCRIPTOR_DATA, DESCRIPTOR_CODE32, DESCRIPTOR_CODE16
    .quad DESCRIPTOR_DATA16
gdt_pointer:
    .short gdt_pointer - gdt - 1
    .quad LOW(gdt)
real_idt_pointer:
    .short 256 * 4 - 1
    .long 0
saved_rsp:
    .quad 0
saved_cr3:
    .long 0
saved_gdt:
    .skip 10
thunk_end:
