/* Where the serial ports are: from ACPI, the legacy addresses and PCI. */
#ifndef NF_KERNEL_IO_PORTS_H
#define NF_KERNEL_IO_PORTS_H
#include "kernel/io/uart.h"

#define MAX_PORTS 12

/* Decodes an SPCR table; false unless it names a 16550. Touches no hardware. */
NF_MUST_CHECK bool port_from_spcr(const uint8_t *table, size_t size, struct nf_port *port);

/* Fills in the ports that answer, the most likely first, and returns how many. */
size_t ports_find(struct uart ports[MAX_PORTS]);
#endif
