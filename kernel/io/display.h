/* A grid of characters, on a framebuffer or in VGA text. Video memory is never read. */
#ifndef NF_KERNEL_IO_DISPLAY_H
#define NF_KERNEL_IO_DISPLAY_H
#include "core/text.h"
#include "kernel/boot_info.h"

#define DISPLAY_MAX_ROWS 64

enum ink { INK_PLAIN, INK_BRIGHT, INK_GOOD, INK_BAD };

struct display_line {
    char text[NF_COLUMNS]; /* NULs count as spaces */
    uint8_t ink;
};

/* Clears the screen and returns its rows; 0 if there is no screen that can be used. */
unsigned display_open(const struct boot_screen *screen);

/* Draws only what differs from the row's last content. */
void display_draw(unsigned row, const struct display_line *line);
#endif
