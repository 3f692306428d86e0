/* What kernel/io needs of a box, on the host: a clock, memory, PCI, ACPI and a disk. */
#ifndef NF_TESTS_FAKE_BOX_H
#define NF_TESTS_FAKE_BOX_H
#include "host/cli/files.h"
#include "kernel/boot_info.h"

struct fake_function {
    uint32_t function;
    uint32_t config[64];
};

struct fake_box {
    uint64_t now_us;       /* each look at the clock takes a few */
    void (*on_tick)(void); /* lets a firmware model act */

    uint64_t device_address; /* the only one that map_device knows */
    void *device;
    int device_caching;
    const void *spcr;
    size_t spcr_size;
    struct fake_function functions[8];
    size_t function_count;

    struct bytes disk;
    uint32_t sector_size;
    unsigned reads, writes;
    enum disk_status write_status;
    bool forgets_writes;
    uint64_t sectors_until_cut; /* 0 for no power cut */
    bool writes_backwards, dead;
};
extern struct fake_box box;

/* Returns its configuration space. */
uint32_t *box_add_function(uint32_t function, uint16_t vendor, uint32_t class_code, uint64_t bar);

/* Runs a shell script in an empty folder, and returns the file "disk" that it made. The script can
 * call `blank_log BYTES`, which makes results.log. */
struct bytes disk_from_script(const char *script);
/* Resets the box, with a disk made that way. */
struct boot_disk box_with_disk(const char *script, uint32_t sector_size);
#endif
