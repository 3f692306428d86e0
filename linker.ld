/* The kernel. A multiboot2 loader puts it at KERNEL_PHYSICAL; the UEFI loader puts it anywhere. */
ENTRY(kernel_entry)

KERNEL_OFFSET = 0xffffffff80000000;
KERNEL_PHYSICAL = 2M;

PHDRS
{
    text PT_LOAD FLAGS(5);
    rodata PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
    payload PT_LOAD FLAGS(4); /* must be the last: abi/embedding.h */
}

SECTIONS
{
    . = KERNEL_OFFSET + KERNEL_PHYSICAL;
    kernel_start = .;
    .text : AT(KERNEL_PHYSICAL) {
        KEEP(*(.multiboot))
        *(.text .text.*)
    } :text

    .rodata ALIGN(4K) : {
        *(.rodata .rodata.* .data.rel.ro*)
        . = ALIGN(8);
        fixups_start = .;
        KEEP(*(.hw_fixups))
        fixups_end = .;
    } :rodata
    .got : { *(.got .got.plt) }

    /* The data of the consoles, the log, the allocator and the firmware's state is read-only to
     * jobs, like all that is not between the pairs of symbols below. */
    .data ALIGN(4K) : {
        *kernel/io/*(.data .data.*)
        *kernel/memory/*(.data .data.*)
        *kernel/firmware/*(.data .data.*)
        . = ALIGN(4K);
        open_data_start = .;
        *(.data .data.*)
        . = ALIGN(4K);
        open_data_end = .;
    } :data

    .bss : {
        *kernel/io/*(.bss .bss.*)
        *kernel/memory/*(.bss .bss.*)
        *kernel/firmware/*(.bss .bss.*)
        *boot/bios/*(.bss .bss.*)
        *(.bss.sealed)
        . = ALIGN(4K);
        stack_guard = .; /* unmapped */
        . += 4K;
        open_bss_start = .;
        . += 512K;
        boot_stack_top = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4K);
        open_bss_end = .;
    }

    .payload : {
        embedded_payload = .;
        QUAD(0) QUAD(0)
    } :payload

    /DISCARD/ : { *(.eh_frame .note .note.* .comment) }
}
