#include "tests/stick/fake_uart.h"
#include "tests/stick/fake_box.h"
#include "tests/unit/unit.h"
#include <string.h>

static struct fake_uart uarts[4];
static size_t count;

void fake_uarts_remove(void)
{
    count = 0;
}

struct fake_uart *fake_uart_add(enum uart_access access, uint64_t address)
{
    struct fake_uart *uart = memset(&uarts[count++], 0, sizeof *uart);
    uart->access = access;
    uart->address = address;
    uart->divisor = 12;
    return uart;
}

static struct fake_uart *behind(const struct uart *port)
{
    for (size_t i = 0; i < count; i++)
        if (uarts[i].address == port->address && uarts[i].access == port->access)
            return &uarts[i];
    return NULL;
}

static bool has_fifo(const struct fake_uart *uart)
{
    return (uart->fcr & 1) && !uart->has_no_fifo;
}

static uint64_t byte_us(const struct fake_uart *uart)
{
    return 87 * uart->divisor; /* ten bits at 115,200 baud */
}

bool uart_map(struct uart *port)
{
    return port->address != 0;
}

uint8_t uart_read(const struct uart *port, unsigned reg)
{
    const struct fake_uart *uart = behind(port);
    if (!uart)
        return 0xff;
    if (reg < 2)
        return uart->lcr & 0x80 ? uart->divisor >> (8 * reg) : 0;
    if (reg == 2)
        return has_fifo(uart) ? 0xc1 : 0x01;
    if (reg == 5 && !uart->stuck)
        return (uart->idle_at_us <= box.now_us ? 0x40 : 0) |
               (uart->idle_at_us <= box.now_us + byte_us(uart) ? 0x20 : 0);
    return reg == 7 ? uart->scratch : 0;
}

static void transmit(struct fake_uart *uart, char byte)
{
    assert_int_equal(uart->lcr, 0x03);
    uart->idle_at_us = NF_MAX(uart->idle_at_us, box.now_us) + byte_us(uart);
    assert_true(uart->idle_at_us - box.now_us <= (has_fifo(uart) ? 17 : 2) * byte_us(uart));
    assert_true(uart->size + 1 < sizeof uart->sent);
    uart->sent[uart->size++] = byte;
}

void uart_write(const struct uart *port, unsigned reg, uint8_t value)
{
    struct fake_uart *uart = behind(port);
    if (!uart)
        return;
    if (reg < 2 && (uart->lcr & 0x80))
        uart->divisor = field_set(uart->divisor, reg ? 0xff00 : 0xff, value);
    else if (reg == 0)
        transmit(uart, value);
    else if (reg == 2)
        uart->fcr = value;
    else if (reg == 3)
        uart->lcr = value;
    else if (reg == 7)
        uart->scratch = value;
}
