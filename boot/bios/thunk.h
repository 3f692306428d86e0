/* Calls the BIOS's disk service from long mode. The code is copied to THUNK_ADDRESS. */
#ifndef NF_BOOT_BIOS_THUNK_H
#define NF_BOOT_BIOS_THUNK_H

/* Low memory, which GRUB has finished with. The real-mode stack grows down from the thunk. */
#define LOW_START      0x1000
#define THUNK_ADDRESS  0x8000
#define PACKET_ADDRESS 0x9000
#define BUFFER_ADDRESS 0x10000 /* a transfer must not cross 64 KiB */
#define LOW_END        0x18000

#ifndef __ASSEMBLER__
#include "kernel/boot_info.h"

extern const char thunk_start[], thunk_end[];

/* INT 13h with DS:SI at the packet. Returns AX, and the carry flag as THUNK_FAILED. */
typedef uint32_t thunk_function(uint32_t ax, uint32_t drive);
#define THUNK_FAILED 0x10000

/* Installs the thunk. The disk is absent unless the BIOS can address the drive by sector number. */
struct boot_disk bios_disk_open(uint8_t drive);
#endif
#endif
