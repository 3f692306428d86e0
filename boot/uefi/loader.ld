/* The loader, laid out for objcopy to make a PE file of: every section on a page of its own, and
 * none both writable and executable. gnu-efi's start-up code applies .rela by way of .dynamic. */
ENTRY(_start)
/* Newer gnu-efi goes through _entry to run constructors, of which there are none. */
_entry = efi_main;

SECTIONS
{
    ImageBase = 0;
    . = 4K;
    .text : { *(.text .text.*) }
    .reloc ALIGN(4K) : { KEEP(*(.reloc)) }
    /* The linker warns if a section with contents starts with .bss. */
    .data ALIGN(4K) : { *(.rodata .rodata.* .got .got.plt .data .data.*) *(.bss .bss.* COMMON) }
    .dynamic ALIGN(4K) : { *(.dynamic) }
    .rela ALIGN(4K) : { *(.rela.data* .rela.got) }
    .sbat ALIGN(4K) : { KEEP(*(.sbat)) }
    /* Must be the last that is copied: abi/embedding.h */
    .kernel ALIGN(4K) : {
        embedded_kernel = .;
        QUAD(0) QUAD(0)
    }

    .dynsym ALIGN(4K) : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .gnu.hash : { *(.gnu.hash) }
    /DISCARD/ : { *(.eh_frame .note .note.* .comment) }
}
