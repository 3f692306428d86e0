/* Framebuffers, memory-mapped UARTs and USB hand-offs that QEMU does not have. */
#include "arch/hw.h"
#include "kernel/io/display.h"
#include "kernel/io/uart.h"
#include "kernel/io/usb.h"
#include "kernel/services.h"
#include "tests/stick/fake_box.h"
#include "tests/unit/unit.h"
#include <stdlib.h>
#include <string.h>

#define HIGH_ADDRESS UINT64_C(0x4000000000)
#define BIOS_OWNED   (1u << 16)
#define OS_OWNED     (1u << 24)

/* '#' is a solid block, and every other glyph is empty. */
const uint8_t font_glyphs[95][16] = {
    ['#' - ' '] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255}};

static void plug_in(void *device)
{
    box = (struct fake_box){.device_address = HIGH_ADDRESS, .device = device};
}

static size_t count_pixels(const struct boot_screen *screen, const uint8_t *video, uint32_t colour)
{
    size_t count = 0, size = (screen->bits_per_pixel + 7) / 8;
    for (size_t y = 0; y < screen->height; y++)
        for (size_t x = 0; x < screen->width; x++)
            count += memcmp(video + y * screen->pitch + x * size, &colour, size) == 0;
    return count;
}

TEST(draws_by_pitch_and_masks_and_scales_on_large_screens)
{
    static const struct {
        uint32_t width, height, pitch, bits, red, green, blue;
        unsigned rows, scale;
        uint32_t amber; /* red 255, green 208, blue 64 */
    } cases[] = {
        {1366, 768, 5504, 32, 0xff0000, 0xff00, 0xff, 48, 1, 0xffd040},
        {1920, 1080, 7680, 32, 0xff, 0xff00, 0xff0000, 33, 2, 0x40d0ff},
        {3840, 2160, 15360, 32, 0x3ff00000, 0xffc00, 0x3ff, 33, 4, 1023u << 20 | 834 << 10 | 256},
        {1200, 1920, 4864, 32, 0xff0000, 0xff00, 0xff, 64, 1, 0xffd040},
        {800, 600, 2400, 24, 0xff0000, 0xff00, 0xff, 37, 1, 0xffd040},
        {640, 480, 2048, 16, 0xf800, 0x7e0, 0x1f, 30, 1, 31 << 11 | 51 << 5 | 7},
        {640, 400, 1280, 15, 0x7c00, 0x3e0, 0x1f, 25, 1, 31 << 10 | 25 << 5 | 7},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct boot_screen screen = {SCREEN_FRAMEBUFFER, HIGH_ADDRESS,   cases[i].width,
                                     cases[i].height,    cases[i].pitch, cases[i].bits,
                                     cases[i].red,       cases[i].green, cases[i].blue};
        size_t size = (size_t)screen.pitch * screen.height;
        uint8_t *video = test_malloc(size); /* which notices a write past either end */
        plug_in(video);
        assert_int_equal(display_open(&screen), cases[i].rows);
        assert_int_equal(box.device_caching, DEVICE_WRITE_COMBINING);
        struct display_line line = {.text = {[0] = '#', [NF_COLUMNS - 1] = '#'}, .ink = INK_BAD};
        display_draw(0, &line);
        display_draw(cases[i].rows - 1, &line);
        size_t lit = 4 * 8 * 16 * cases[i].scale * cases[i].scale;
        assert_int_equal(count_pixels(&screen, video, cases[i].amber), lit);
        assert_int_equal(count_pixels(&screen, video, 0), screen.width * screen.height - lit);

        memset(video, 0, size);
        display_draw(0, &line); /* unchanged, so not drawn again */
        assert_int_equal(count_pixels(&screen, video, cases[i].amber), 0);
        test_free(video);
    }
}

TEST(a_screen_that_cannot_be_used_is_none)
{
    static const struct boot_screen screens[] = {
        {SCREEN_FRAMEBUFFER, HIGH_ADDRESS, 320, 200, 1280, 32, 1, 2, 4},
        {SCREEN_FRAMEBUFFER, HIGH_ADDRESS, 800, 600, 800, 8, 1, 2, 4},
        {SCREEN_FRAMEBUFFER, HIGH_ADDRESS, 800, 600, 800, 32, 1, 2, 4},
        {SCREEN_FRAMEBUFFER, 0, 800, 600, 3200, 32, 1, 2, 4},
        {SCREEN_VGA_TEXT, HIGH_ADDRESS, 40, 25, 80, 16, 0, 0, 0},
    };
    plug_in(&box);
    for (size_t i = 0; i < ARRAY_LEN(screens); i++)
        assert_int_equal(display_open(&screens[i]), 0);
}

TEST(a_memory_mapped_uart_has_registers_of_its_own_width)
{
    static const enum nf_port_access widths[] = {NF_PORT_MMIO8, NF_PORT_MMIO16, NF_PORT_MMIO32};
    for (size_t i = 0; i < ARRAY_LEN(widths); i++) {
        _Alignas(4) uint8_t registers[32];
        memset(registers, 0xee, sizeof registers);
        size_t width = widths[i];
        plug_in(registers);
        struct uart uart = {.port = {widths[i], HIGH_ADDRESS, 115200, 48000000, false}};
        assert_true(uart_probe(&uart));
        assert_int_equal(box.device_caching, DEVICE_UNCACHED);
        uart_start(&uart);
        assert_int_equal(registers[0], 26);
        assert_memory_equal(registers + 3 * width, "\x03\0\0", width);
        assert_int_equal(uart_send(&uart, "a", 1), 1);
        assert_memory_equal(registers, "a\0\0", width);
        registers[5 * width] = 0;
        assert_int_equal(uart_send(&uart, "b", 1), 0);
    }
}

static uint32_t registers[0x4000];
static uint32_t *semaphore;

static void firmware_lets_go(void)
{
    if (*semaphore & OS_OWNED)
        *semaphore &= ~BIOS_OWNED;
}

/* Both are running, with every SMI enabled, and the hand-off second among their capabilities. */
static void plug_in_controller(bool xhci)
{
    memset(registers, 0, sizeof registers);
    plug_in(registers);
    uint32_t *config =
        box_add_function(HW_PCI(0, 20, 0), 0x8086, xhci ? 0x0c0330 : 0x0c0320, HIGH_ADDRESS | 4);
    registers[0] = 0x01000080;
    registers[0x80 / 4] = 1;
    if (xhci) {
        registers[4] = 0x2000 << 16;
        registers[0x2000] = 0x1b02;
        semaphore = &registers[0x201b];
    } else {
        registers[2] = 0x68 << 8;
        config[0x68 / 4] = 0x700a;
        semaphore = &config[0x70 / 4];
    }
    semaphore[0] = BIOS_OWNED | 1;
    semaphore[1] = xhci ? 0xe011 : 0xe03f;
}

TEST(xhci_and_ehci_are_taken_even_from_firmware_that_never_lets_go)
{
    for (unsigned i = 0; i < 4; i++) {
        bool willing = i & 1;
        plug_in_controller(i & 2);
        box.on_tick = willing ? firmware_lets_go : NULL;
        struct usb_takeover taken = usb_take_over();
        assert_int_equal(taken.controllers, 1);
        assert_int_equal(taken.forced, !willing);
        assert_in_range(box.now_us, willing ? 0 : 1000000, willing ? 100 : 1001000);
        assert_int_equal(semaphore[0], OS_OWNED | 1);
        assert_int_equal(semaphore[1], 0);
        assert_int_equal(registers[0x80 / 4], 0);
    }
}

static void firmware_lets_go_of_ohci(void)
{
    if (registers[2] == 8)
        registers[1] &= ~0x100u;
}

TEST(ohci_and_uhci_are_taken_and_a_sleeping_controller_is_left)
{
    memset(registers, 0, sizeof registers);
    plug_in(registers);
    box.on_tick = firmware_lets_go_of_ohci;
    registers[1] = 0x1bf;
    box_add_function(HW_PCI(0, 18, 0), 0x1002, 0x0c0310, HIGH_ADDRESS | 4);
    uint32_t *uhci = box_add_function(HW_PCI(0, 29, 0), 0x8086, 0x0c0300, 0);
    uhci[0xc0 / 4] = 0x1234003b;
    struct usb_takeover taken = usb_take_over();
    assert_int_equal(taken.controllers, 2);
    assert_int_equal(taken.forced, 0);
    assert_int_equal(registers[1], 0);
    assert_int_equal(uhci[0xc0 / 4], 0x12348f00);

    plug_in_controller(true);
    memset(registers, 0xff, sizeof registers);
    assert_int_equal(usb_take_over().controllers, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_by_pitch_and_masks_and_scales_on_large_screens),
        cmocka_unit_test(a_screen_that_cannot_be_used_is_none),
        cmocka_unit_test(a_memory_mapped_uart_has_registers_of_its_own_width),
        cmocka_unit_test(xhci_and_ehci_are_taken_even_from_firmware_that_never_lets_go),
        cmocka_unit_test(ohci_and_uhci_are_taken_and_a_sleeping_controller_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
