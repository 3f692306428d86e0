/* Paging back through the text with a PS/2 keyboard, which most laptops' own keyboards are. The
 * firmware has set the controller up, so it is only read. */
#include "kernel/io/screen.h"
#include "kernel/output.h"
#include "kernel/services.h"

#define DATA_PORT    0x60
#define STATUS_PORT  0x64
#define STATUS_FULL  0x01
#define STATUS_MOUSE 0x20
#define ABSENT       0xff
#define IDLE_US      UINT64_C(3600000000) /* polling keeps the core warm, so it ends */

/* Scan code set 1. */
enum key { KEY_UP = 0x48, KEY_PAGE_UP = 0x49, KEY_DOWN = 0x50, KEY_PAGE_DOWN = 0x51 };

void output_browse(void)
{
    if (port_read8(STATUS_PORT) == ABSENT || !screen_offer_paging())
        return;
    for (uint64_t pressed = uptime_us(); uptime_us() - pressed < IDLE_US;) {
        __builtin_ia32_pause();
        uint8_t status = port_read8(STATUS_PORT);
        if (!(status & STATUS_FULL))
            continue;
        uint8_t key = port_read8(DATA_PORT);
        int lines = (key == KEY_DOWN) - (key == KEY_UP);
        int pages = (key == KEY_PAGE_DOWN) - (key == KEY_PAGE_UP);
        if (!(status & STATUS_MOUSE) && (lines || pages)) {
            screen_scroll(lines, pages);
            pressed = uptime_us();
        }
    }
}
