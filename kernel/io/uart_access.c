#include "kernel/io/uart.h"
#include "kernel/services.h"

#define REGISTER_COUNT 8

bool uart_map(struct uart *uart)
{
    if (uart->port.access != NF_PORT_IO && !uart->mapped)
        uart->mapped =
            map_device(uart->port.address, REGISTER_COUNT * uart->port.access, DEVICE_UNCACHED);
    return uart->port.access == NF_PORT_IO || uart->mapped;
}

uint8_t uart_read(const struct uart *uart, unsigned reg)
{
    switch (uart->port.access) {
    case NF_PORT_MMIO8:
        return ((volatile uint8_t *)uart->mapped)[reg];
    case NF_PORT_MMIO16:
        return ((volatile uint16_t *)uart->mapped)[reg];
    case NF_PORT_MMIO32:
        return ((volatile uint32_t *)uart->mapped)[reg];
    default:
        return port_read8(uart->port.address + reg);
    }
}

void uart_write(const struct uart *uart, unsigned reg, uint8_t value)
{
    switch (uart->port.access) {
    case NF_PORT_MMIO8:
        ((volatile uint8_t *)uart->mapped)[reg] = value;
        break;
    case NF_PORT_MMIO16:
        ((volatile uint16_t *)uart->mapped)[reg] = value;
        break;
    case NF_PORT_MMIO32:
        ((volatile uint32_t *)uart->mapped)[reg] = value;
        break;
    default:
        port_write8(uart->port.address + reg, value);
    }
}
