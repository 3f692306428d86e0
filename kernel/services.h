/* What the kernel's core offers to kernel/io, besides core/platform.h and arch/hw.h. */
#ifndef NF_KERNEL_SERVICES_H
#define NF_KERNEL_SERVICES_H
#include "core/base.h"

/* Maps device memory at any physical address; NULL if that fails. */
enum device_caching { DEVICE_UNCACHED, DEVICE_WRITE_COMBINING };
volatile void *map_device(uint64_t physical, size_t size, enum device_caching caching);

/* The table with this signature, header included and checksum verified; NULL if there is none. */
const void *acpi_table(const char *signature, size_t *size);

/* For bounding waits. It advances even on a box with no timer to calibrate against. */
uint64_t uptime_us(void);

static inline uint8_t port_read8(uint16_t port)
{
    uint8_t value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline void port_write8(uint16_t port, uint8_t value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static inline uint16_t port_read16(uint16_t port)
{
    uint16_t value;
    __asm__ volatile("inw %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline void port_write16(uint16_t port, uint16_t value)
{
    __asm__ volatile("outw %0, %1" : : "a"(value), "Nd"(port));
}

static inline uint32_t port_read32(uint16_t port)
{
    uint32_t value;
    __asm__ volatile("inl %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline void port_write32(uint16_t port, uint32_t value)
{
    __asm__ volatile("outl %0, %1" : : "a"(value), "Nd"(port));
}
#endif
