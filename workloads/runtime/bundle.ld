/* A bundle: one read-only segment, a gap of a page, and one writable segment. The ELF headers are
 * not loaded, so the hash of the code does not depend on symbols or file names. */
ENTRY(nf_bundle_table)
EXTERN(nf_bundle_table)

PHDRS {
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
    dynamic PT_DYNAMIC;
}

SECTIONS {
    . = 0;
    .text : {
        nf_bundle_base = .;
        *(.text .text.*)
    } :code
    .plt : { *(.plt .iplt .plt.got .plt.sec) }
    .rodata : { *(.rodata .rodata.*) }
    .dynsym : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .gnu.hash : { *(.gnu.hash) }
    .rela.dyn : {
        nf_relocations_start = .;
        *(.rela*)
        nf_relocations_end = .;
    }

    . += 4096;
    .tables ALIGN(8) : {
        nf_workloads_start = .;
        KEEP(*(nf_workloads))
        nf_workloads_end = .;
        nf_constructors_start = .;
        KEEP(*(.preinit_array))
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
        KEEP(*(.init_array .ctors))
        nf_constructors_end = .;
    } :data
    .tdata : { *(.tdata .tdata.*) } :data :tls
    .tbss : { *(.tbss .tbss.* .tcommon) } :data :tls
    .dynamic : { *(.dynamic) } :data :dynamic
    .got : { *(.got .igot .got.plt .igot.plt) } :data
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }

    /DISCARD/ : {
        *(.eh_frame .sframe .note.* .comment .interp .fini_array .fini_array.* .dtors .dtors.*)
    }
}
