#include "kernel/io/ports.h"
#include "kernel/io/pci.h"
#include "kernel/services.h"
#include <string.h>

/* Microsoft's Serial Port Console Redirection table. */
#define SPCR_TYPE         36
#define SPCR_16550        0x00
#define SPCR_16450        0x01
#define SPCR_16550_BY_GAS 0x12
#define SPCR_SPACE        40 /* 0 is memory, 1 is I/O */
#define SPCR_BIT_WIDTH    41
#define SPCR_ACCESS_SIZE  43 /* 1 is a byte, 2 a word, 3 a double word */
#define SPCR_ADDRESS      44
#define SPCR_BAUD         58
#define SPCR_LEAST_SIZE   80

#define LAST_IO_ADDRESS      0xfff8
#define LAST_MEMORY_ADDRESS  (BIT64(52) - 32)
#define LAST_16550_INTERFACE 6 /* of the PCI class: 0 is an 8250, 6 a 16950 */
#define VENDOR_INTEL         0x8086

static const uint16_t legacy_addresses[] = {0x3f8, 0x2f8, 0x3e8, 0x2e8};
static const char *const access_names[] = {[UART_IO] = "io,",
                                           [UART_MMIO8] = "mmio,",
                                           [UART_MMIO16] = "mmio16,",
                                           [UART_MMIO32] = "mmio32,"};

static struct uart port_at(enum uart_access access, uint64_t address, bool keep_speed)
{
    return (struct uart){.access = access,
                         .address = address,
                         .baud = UART_DEFAULT_BAUD,
                         .clock_hz = UART_DEFAULT_CLOCK,
                         .keep_speed = keep_speed};
}

static bool is_addressable(const struct uart *uart)
{
    if (uart->access == UART_IO)
        return uart->address != 0 && uart->address <= LAST_IO_ADDRESS;
    return uart->address != 0 && uart->address <= LAST_MEMORY_ADDRESS &&
           uart->address % uart->access == 0;
}

/* Advances past a lower-case word, if the text starts with it in either case. */
static bool skip(const char **text, const char *word)
{
    const char *at = *text;
    for (; *word; word++, at++)
        if (nf_lower(*at) != *word)
            return false;
    *text = at;
    return true;
}

static bool parse_place(const char **text, struct uart *uart)
{
    uint64_t number;
    if (skip(text, "ttys")) {
        if (!nf_scan_u64(text, &number) || number >= ARRAY_LEN(legacy_addresses))
            return false;
        *uart = port_at(UART_IO, legacy_addresses[number], false);
        return true;
    }
    if (!skip(text, "uart,") && !skip(text, "uart8250,"))
        return false;
    for (unsigned access = 0; access < ARRAY_LEN(access_names); access++) {
        if (access_names[access] && skip(text, access_names[access])) {
            *uart = port_at(access, 0, true);
            return nf_scan_u64(text, &uart->address) && is_addressable(uart);
        }
    }
    return false;
}

static bool parse_speed(const char **text, struct uart *uart)
{
    uint64_t baud, clock = UART_DEFAULT_CLOCK;
    if (!skip(text, ","))
        return true;
    if (!nf_scan_u64(text, &baud) || baud == 0 || baud > UINT32_MAX)
        return false;
    if (!skip(text, "n81") && !skip(text, "n8"))
        skip(text, "n");
    if (skip(text, ",") && (!nf_scan_u64(text, &clock) || clock > UINT32_MAX))
        return false;
    uart->baud = baud;
    uart->clock_hz = clock;
    uart->keep_speed = false;
    return true;
}

bool port_parse(const char *text, struct uart *uart, struct nf_error *error)
{
    const char *at = text;
    if (!parse_place(&at, uart) || !parse_speed(&at, uart) || *at != '\0')
        return nf_fail(error,
                       "console=%s names no serial port. Write auto, none, ttyS0 to ttyS3 with an "
                       "optional speed (ttyS1,115200), or uart,io|mmio|mmio16|mmio32,ADDRESS with "
                       "an optional speed and clock (uart,mmio32,0xfedc9000,115200,48000000)",
                       text);
    uint32_t divisor = uart->clock_hz / 16 / uart->baud;
    if (divisor == 0 || divisor >= UINT16_MAX)
        return nf_fail(error,
                       "console=%s: a %u Hz clock cannot make that speed. Use 115200, or give the "
                       "port's clock after the speed",
                       text, uart->clock_hz);
    return true;
}

void port_append_name(char *out, size_t size, const struct uart *uart)
{
    unsigned index = 0;
    while (index < ARRAY_LEN(legacy_addresses) && legacy_addresses[index] != uart->address)
        index++;
    if (uart->access == UART_IO && index < ARRAY_LEN(legacy_addresses))
        nf_append(out, size, "ttyS%u", index);
    else
        nf_append(out, size, "uart,%s0x%llx", access_names[uart->access],
                  (unsigned long long)uart->address);
    if (!uart->keep_speed)
        nf_append(out, size, ",%u", uart->baud);
}

bool port_from_spcr(const uint8_t *table, size_t size, struct uart *uart)
{
    static const uint32_t bauds[] = {[3] = 9600, [4] = 19200, [6] = 57600, [7] = 115200};
    if (size < SPCR_LEAST_SIZE || table[SPCR_SPACE] > 1)
        return false;
    uint8_t type = table[SPCR_TYPE], code = table[SPCR_BAUD], access = table[SPCR_ACCESS_SIZE];
    if (type != SPCR_16550 && type != SPCR_16450 && type != SPCR_16550_BY_GAS)
        return false;
    unsigned width = access >= 1 && access <= 3 ? 1u << (access - 1) : table[SPCR_BIT_WIDTH] / 8;
    if (width != UART_MMIO16 && width != UART_MMIO32)
        width = UART_MMIO8;
    *uart = port_at(table[SPCR_SPACE] == 1 ? UART_IO : width, 0, true);
    memcpy(&uart->address, table + SPCR_ADDRESS, sizeof uart->address);
    if (code < ARRAY_LEN(bauds) && bauds[code] != 0)
        uart->baud = bauds[code];
    return is_addressable(uart);
}

struct port_list {
    struct uart *ports;
    size_t count;
};

static bool offer(struct port_list *list, struct uart uart)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->ports[i].address == uart.address)
            return true;
    if (list->count == MAX_PORTS || !is_addressable(&uart) || !uart_probe(&uart))
        return false;
    list->ports[list->count++] = uart;
    return true;
}

static void offer_pci(struct port_list *list, const struct pci_device *device)
{
    bool is_io;
    if (device->interface > LAST_16550_INTERFACE)
        return;
    uint64_t address = pci_open_bar(device->function, &is_io);
    if (is_io)
        offer(list, port_at(UART_IO, address, false));
    else if (!offer(list, port_at(UART_MMIO8, address, true)))
        offer(list, port_at(UART_MMIO32, address, true));
}

size_t ports_find(struct uart ports[MAX_PORTS])
{
    struct port_list list = {ports, 0};
    struct uart redirected;
    size_t size;
    const void *spcr = acpi_table("SPCR", &size);
    if (spcr && port_from_spcr(spcr, size, &redirected))
        offer(&list, redirected);
    for (size_t i = 0; i < ARRAY_LEN(legacy_addresses); i++)
        offer(&list, port_at(UART_IO, legacy_addresses[i], false));

    /* Intel's come last: they are mostly AMT's serial-over-LAN, which nobody may be reading. */
    struct pci_device devices[MAX_PORTS];
    size_t count = pci_find(PCI_CLASS_SERIAL, devices, ARRAY_LEN(devices));
    for (int intel = 0; intel <= 1; intel++)
        for (size_t i = 0; i < count; i++)
            if ((devices[i].vendor == VENDOR_INTEL) == intel)
                offer_pci(&list, &devices[i]);
    return list.count;
}
