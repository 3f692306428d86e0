/* Configuration space through the two ports, which reach the first 256 bytes of each function. */
#include "arch/hw.h"
#include "kernel/services.h"

#define PORT_ADDRESS   0xcf8
#define ADDRESS_ENABLE BIT64(31)
#define PORT_DATA      0xcfc

static bool select_register(uint32_t function, uint32_t offset)
{
    if (offset > UINT8_MAX)
        return false;
    port_write32(PORT_ADDRESS, ADDRESS_ENABLE | function << 8 | align_down(offset, 4));
    return true;
}

uint32_t hw_pci_read(uint32_t function, uint32_t offset)
{
    return select_register(function, offset) ? port_read32(PORT_DATA) : UINT32_MAX;
}

void hw_pci_write(uint32_t function, uint32_t offset, uint32_t value)
{
    if (select_register(function, offset))
        port_write32(PORT_DATA, value);
}
