/* Turns a UEFI image's load options into plan words. Touches no hardware, and takes any bytes. */
#ifndef NF_BOOT_UEFI_OPTIONS_H
#define NF_BOOT_UEFI_OPTIONS_H
#include "kernel/firmware/table.h"

/* Drops the program's name, which shells and iPXE put first, and the initrd= that boot managers
 * add. Options that are not UTF-16 text are some boot manager's own data, and give no words. */
void options_to_plan(struct table options, char *out, size_t size);
#endif
