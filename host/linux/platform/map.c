/* A job's memory: at a fixed address, resident, and with the page size that was asked for. */
#include "core/platform.h"
#include "host/linux/platform/call.h"
#include "host/linux/platform/memory.h"
#include "host/linux/system/sysfs.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_2M          (21 << MAP_HUGE_SHIFT)
#define MB               ((size_t)1 << 20)
#define UNCHECKED_GROWTH (16 * MB)

static bool map_exactly(void *address, size_t size, int flags)
{
    void *got = mmap(address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | flags, -1, 0);
    if (got != address && got != MAP_FAILED) { /* before Linux 4.17 the address is only a hint */
        munmap(got, size);
        errno = EEXIST;
    }
    return got == address;
}

static void make_resident(volatile char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += LINUX_PAGE)
        bytes[at] = 0;
}

static uint64_t transparent_huge_bytes(void)
{
    return strtoull(sys_field("/proc/self/smaps_rollup", "AnonHugePages").text, NULL, 10) * 1024;
}

static bool fill_with_huge_pages(void *address, size_t size, struct nf_error *error)
{
    uint64_t before = transparent_huge_bytes();
    madvise(address, size, MADV_HUGEPAGE);
    make_resident(address, size);
    uint64_t got = transparent_huge_bytes() - before;
    if (got >= size)
        return true;
    munmap(address, size);
    return nf_fail(error,
                   "pagesize=2M: Linux gave huge pages for only %zu of %zu MB; reserve some with "
                   "`sudo sysctl vm.nr_hugepages=N`",
                   (size_t)got / MB, size / MB);
}

/* Touching more than there is would wake the OOM killer, which may pick any process. */
static bool fits_in_memory(size_t size, struct nf_error *error)
{
    static size_t unchecked;
    unchecked += size;
    if (unchecked < UNCHECKED_GROWTH)
        return true;
    unchecked = 0;
    uint64_t available = memory_available();
    return (size < available && available - size >= 2 * UNCHECKED_GROWTH) ||
           nf_fail(error, "%zu MB more are needed, and Linux has %zu MB available",
                   (size_t)align_up(size, MB) / MB, (size_t)available / MB);
}

/* Not inlined, so that the address of errno is taken while FS is ours. */
__attribute__((noinline)) static bool map_pages(void *address, size_t size,
                                                enum nf_pagesize pagesize, struct nf_error *error)
{
    if (pagesize == NF_PAGES_2M && map_exactly(address, size, MAP_HUGETLB | HUGE_2M)) {
        make_resident(address, size);
        return true;
    }
    if (!fits_in_memory(size, error))
        return false;
    if (!map_exactly(address, size, 0))
        return nf_fail(error, "Linux refused %zu KB of executable memory at 0x%zx: %s", size / 1024,
                       (size_t)address, strerror(errno));
    if (pagesize == NF_PAGES_2M)
        return fill_with_huge_pages(address, size, error);
    madvise(address, size, MADV_NOHUGEPAGE); /* fails only where Linux has no huge pages to give */
    make_resident(address, size);
    return true;
}

bool platform_map(uint64_t address, size_t size, enum nf_pagesize pagesize, uint64_t page_seed,
                  struct nf_error *error)
{
    (void)page_seed; /* Linux chooses the physical pages */
    uint64_t borrowed = call_borrow_libc();
    bool mapped = map_pages((void *)address, size, pagesize, error);
    call_return_libc(borrowed);
    return mapped;
}

void platform_seal(uint64_t address, size_t size)
{
    mprotect((void *)address, size, PROT_READ | PROT_EXEC);
}
