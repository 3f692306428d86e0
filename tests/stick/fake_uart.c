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

struct fake_uart *fake_uart_add(enum nf_port_access access, uint64_t address)
{
    struct fake_uart *model = memset(&uarts[count++], 0, sizeof *model);
    model->access = access;
    model->address = address;
    model->divisor = 12;
    return model;
}

static struct fake_uart *behind(const struct uart *uart)
{
    for (size_t i = 0; i < count; i++)
        if (uarts[i].address == uart->port.address && uarts[i].access == uart->port.access)
            return &uarts[i];
    return NULL;
}

static bool has_fifo(const struct fake_uart *model)
{
    return (model->fcr & 1) && !model->has_no_fifo;
}

static uint64_t byte_us(const struct fake_uart *model)
{
    return 87 * model->divisor; /* ten bits at 115,200 baud */
}

bool uart_map(struct uart *uart)
{
    return uart->port.address != 0;
}

uint8_t uart_read(const struct uart *uart, unsigned reg)
{
    const struct fake_uart *model = behind(uart);
    if (!model)
        return 0xff;
    if (reg < 2)
        return model->lcr & 0x80 ? model->divisor >> (8 * reg) : 0;
    if (reg == 2)
        return has_fifo(model) ? 0xc1 : 0x01;
    if (reg == 5 && !model->stuck)
        return (model->idle_at_us <= box.now_us ? 0x40 : 0) |
               (model->idle_at_us <= box.now_us + byte_us(model) ? 0x20 : 0);
    return reg == 7 ? model->scratch : 0;
}

static void transmit(struct fake_uart *model, char byte)
{
    assert_int_equal(model->lcr, 0x03);
    model->idle_at_us = NF_MAX(model->idle_at_us, box.now_us) + byte_us(model);
    assert_true(model->idle_at_us - box.now_us <= (has_fifo(model) ? 17 : 2) * byte_us(model));
    assert_true(model->size + 1 < sizeof model->sent);
    model->sent[model->size++] = byte;
}

void uart_write(const struct uart *uart, unsigned reg, uint8_t value)
{
    struct fake_uart *model = behind(uart);
    if (!model)
        return;
    if (reg < 2 && (model->lcr & 0x80))
        model->divisor = field_set(model->divisor, reg ? 0xff00 : 0xff, value);
    else if (reg == 0)
        transmit(model, value);
    else if (reg == 2)
        model->fcr = value;
    else if (reg == 3)
        model->lcr = value;
    else if (reg == 7)
        model->scratch = value;
}
