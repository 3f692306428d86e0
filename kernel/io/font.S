/* The printable ASCII glyphs of an 8x16 PSF1 console font, which the build unpacks. */
#define PSF1_HEADER 4
#define GLYPH_SIZE  16

    .section .rodata
    .globl font_glyphs
font_glyphs:
    .incbin FONT_FILE, PSF1_HEADER + ' ' * GLYPH_SIZE, 95 * GLYPH_SIZE

    .section .note.GNU-stack, "", @progbits
