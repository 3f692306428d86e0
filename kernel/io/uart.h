/* A 16550 transmitter, behind I/O ports or memory-mapped. Nothing here waits without a bound. */
#ifndef NF_KERNEL_IO_UART_H
#define NF_KERNEL_IO_UART_H
#include "core/port.h"

struct uart {
    struct nf_port port;
    /* Filled in by uart_probe and uart_start. */
    volatile void *mapped;
    unsigned fifo_size;
};

/* Whether a UART answers there. It changes no setting. */
bool uart_probe(struct uart *uart);
/* Sets the speed, 8N1, and no interrupts. */
void uart_start(struct uart *uart);
/* Hands over as many of the bytes as the transmitter takes right now, and returns how many. */
size_t uart_send(const struct uart *uart, const char *bytes, size_t size);
/* Waits for the last bit to leave. */
void uart_finish(const struct uart *uart);

/* The seam, in uart_access.c. Tests link a model in its place. */
bool uart_map(struct uart *uart);
uint8_t uart_read(const struct uart *uart, unsigned reg);
void uart_write(const struct uart *uart, unsigned reg, uint8_t value);
#endif
