/* Where the serial ports are: from console=, ACPI, the legacy addresses and PCI. */
#ifndef NF_KERNEL_IO_PORTS_H
#define NF_KERNEL_IO_PORTS_H
#include "core/text.h"
#include "kernel/io/uart.h"

#define MAX_PORTS 12

/* Reads "ttyS1[,BAUD]" or "uart,io|mmio|mmio16|mmio32,ADDRESS[,BAUD[,CLOCK]]". Touches no
 * hardware. */
NF_MUST_CHECK bool port_parse(const char *text, struct uart *uart, struct nf_error *error);
/* The port as console= spells it, with its speed unless that is the firmware's. */
void port_append_name(char *out, size_t size, const struct uart *uart);

/* Decodes an SPCR table; false unless it names a 16550. Touches no hardware. */
NF_MUST_CHECK bool port_from_spcr(const uint8_t *table, size_t size, struct uart *uart);

/* Fills in the ports that answer, the most likely first, and returns how many. */
size_t ports_find(struct uart ports[MAX_PORTS]);
#endif
