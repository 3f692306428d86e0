/* The screen as a terminal: lines that scroll, above one line of status. Nothing is drawn until
 * screen_show, since video memory is slow. With no screen, every call does nothing. */
#ifndef NF_KERNEL_IO_SCREEN_H
#define NF_KERNEL_IO_SCREEN_H
#include "kernel/io/display.h"

void screen_open(const struct boot_screen *boot_screen);

void screen_write(enum ink ink, const char *text, size_t size);
/* Replaces the status line. */
void screen_status(enum ink ink, const char *text, size_t size);
void screen_show(void);

/* Adds a hint to the status line; false if no line has scrolled out of sight. */
bool screen_offer_paging(void);
/* Shows earlier lines (negative) or later ones. A page is the screen's height. */
void screen_scroll(int line_count, int pages);
#endif
