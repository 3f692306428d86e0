/* 16550s in place of kernel/io/uart_access.c. They send at their real speed by the box's clock, and
 * fail the test on an overrun. Any other address reads as all ones. */
#ifndef NF_TESTS_FAKE_UART_H
#define NF_TESTS_FAKE_UART_H
#include "kernel/io/uart.h"

struct fake_uart {
    enum nf_port_access access;
    uint64_t address;
    bool stuck, has_no_fifo;
    uint16_t divisor;
    uint8_t lcr, scratch, fcr;
    uint64_t idle_at_us;
    size_t size;
    char sent[1 << 20];
};

void fake_uarts_remove(void);
struct fake_uart *fake_uart_add(enum nf_port_access access, uint64_t address);
#endif
