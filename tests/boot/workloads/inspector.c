/* Workloads that read the page tables. */
#include <noisefloor.h>
#include <stdlib.h>
#include <string.h>

#define ALL_MEMORY  UINT64_C(0xffff800000000000)
#define KERNEL_HEAP UINT64_C(0xffffc00000000000)
#define HEAP_SPAN   (64 << 20)
#define PAGE        4096
#define PRESENT     0x01
#define WRITABLE    0x02
#define DEVICE      0x18
#define ADDRESS     UINT64_C(0x000ffffffffff000)
#define CR0_WP      0x10000

#define RUN_OF_SAMPLES 40

static uint64_t entry_of(uint64_t address)
{
    uint64_t entry;
    __asm__("mov %%cr3, %0" : "=r"(entry));
    for (int shift = 39; shift >= 12; shift -= 9) {
        entry = ((const uint64_t *)(ALL_MEMORY + (entry & ADDRESS)))[(address >> shift) % 512];
        if (!(entry & PRESENT))
            return 0;
    }
    return entry;
}

static bool has_log(const char *page)
{
    for (size_t i = 0; i < PAGE - 5; i++)
        if (page[i] == '@' && memcmp(page + i, "@nf1 ", 5) == 0)
            return true;
    return false;
}

/* Under an emulator that counts instructions, they are one small whole number over and over. */
static bool has_samples(const double *page)
{
    size_t run = 0;
    for (size_t i = 1; i < PAGE / sizeof *page && run < RUN_OF_SAMPLES; i++)
        run = page[i] >= 1 && page[i] < 10000 && page[i] == page[i - 1] ? run + 1 : 0;
    return run == RUN_OF_SAMPLES;
}

/* Looks through the kernel's allocations for the log's text and for finished samples, and fails if
 * a store could reach them. The checksum is 3 once it has found both. */
static void *setup(void)
{
    uint64_t cr0, found = 0;
    __asm__("mov %%cr0, %0" : "=r"(cr0));
    for (uint64_t page = KERNEL_HEAP; page < KERNEL_HEAP + HEAP_SPAN; page += PAGE) {
        uint64_t entry = entry_of(page);
        if (!entry || (entry & DEVICE))
            continue;
        uint64_t here = has_log((const char *)page) | has_samples((const double *)page) << 1;
        if (here && ((entry & WRITABLE) || !(cr0 & CR0_WP)))
            nf_abort("results at %#lx can be overwritten", page);
        found |= here;
    }
    return (void *)found;
}

static uint64_t run(void *found)
{
    return nf_opaque((uint64_t)found) & 3;
}

NF_WORKLOAD(.name = "inspector", .setup = setup, .run = run);

static void *allocate(void)
{
    return malloc(1);
}

static uint64_t physical_page(void *heap)
{
    return entry_of((uint64_t)heap) & ADDRESS;
}

NF_WORKLOAD(.name = "where", .setup = allocate, .run = physical_page);
