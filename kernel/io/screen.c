#include "kernel/io/screen.h"
#include "core/platform.h"

#define KEPT_LINES 4096

static struct display_line *lines; /* a ring */
static struct display_line status;
static unsigned rows, column;
static int64_t finished; /* lines that were ended; the next is being written */
static int64_t back;     /* how far the view is scrolled from the end */

void screen_open(const struct boot_screen *boot_screen)
{
    rows = display_open(boot_screen);
    lines = rows > 0 ? platform_alloc(KEPT_LINES * sizeof *lines) : NULL;
    finished = back = column = 0;
}

static void end_line(void)
{
    lines[++finished % KEPT_LINES] = (struct display_line){0};
    column = 0;
}

void screen_write(enum ink ink, const char *text, size_t size)
{
    for (size_t i = 0; lines && i < size; i++) {
        if (text[i] == '\n' || column == NF_COLUMNS)
            end_line();
        if (text[i] != '\n') {
            lines[finished % KEPT_LINES].text[column++] = text[i];
            lines[finished % KEPT_LINES].ink = ink;
        }
    }
}

void screen_status(enum ink ink, const char *text, size_t size)
{
    status = (struct display_line){.ink = ink};
    for (size_t i = 0; i < NF_MIN(size, NF_COLUMNS) && text[i] != '\n'; i++)
        status.text[i] = text[i];
}

void screen_show(void)
{
    static const struct display_line blank;
    if (!lines)
        return;
    int64_t height = rows - 1, count = finished + (column > 0);
    int64_t top = NF_MAX(count - height - back, 0);
    for (int64_t row = 0; row < height; row++)
        display_draw(row, top + row < count ? &lines[(top + row) % KEPT_LINES] : &blank);
    display_draw(height, &status);
}

bool screen_offer_paging(void)
{
    if (!lines || finished < rows)
        return false;
    nf_append(status.text, sizeof status.text, " PgUp shows earlier text.");
    screen_show();
    return true;
}

void screen_scroll(int line_count, int pages)
{
    int64_t height = (int64_t)rows - 1, most = NF_MIN(finished, KEPT_LINES - 1) - height;
    back = NF_MAX(NF_MIN(back - line_count - pages * height, most), 0);
    screen_show();
}
