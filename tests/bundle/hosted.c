#include "tests/bundle/hosted.h"
#include "host/cli/cli.h"
#include "host/cli/files.h"
#include "tests/unit/unit.h"
#include <asm/prctl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CODE_SIZE = 1 << 20, HEAP_SIZE = 16 << 20, SIZE = CODE_SIZE + 4096 + HEAP_SIZE };

static bool grow_heap(size_t bytes)
{
    return bytes <= HEAP_SIZE;
}

/* The test program is in build/tests. */
static struct nf_bundle open_bundle(void)
{
    static struct bytes file;
    struct nf_bundle bundle;
    struct nf_error error;
    if (!file.data) {
        char *folder = dirname(realpath("/proc/self/exe", NULL));
        assert_true(file_read(xasprintf("%s/../lib/built-in.bundle", folder), &file, &error));
    }
    assert_true(nf_bundle_open(&bundle, file.data, file.size, &error));
    return bundle;
}

/* Of the built-in code only the runtime's start uses FS. */
__attribute__((no_stack_protector)) static void start(const struct nf_bundle_table *table,
                                                      struct nf_round_env *env, char *tls)
{
    uint64_t own;
    syscall(SYS_arch_prctl, ARCH_GET_FS, &own);
    syscall(SYS_arch_prctl, ARCH_SET_FS, tls);
    table->start(env);
    syscall(SYS_arch_prctl, ARCH_SET_FS, own);
}

struct hosted hosted_start(const char *name, const char *param, uint64_t value, size_t heap_offset,
                           uint64_t layout_seed)
{
    static char *memory;
    static struct nf_round_env env;
    memory = mmap(memory, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                  MAP_PRIVATE | MAP_ANONYMOUS | (memory ? MAP_FIXED : 0), -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    env = (struct nf_round_env){.heap = memory + CODE_SIZE + heap_offset,
                                .grow_heap = grow_heap,
                                .params = {{.value = value}},
                                .param_count = 1,
                                .layout_seed = layout_seed};
    nf_format(env.params[0].name, sizeof env.params[0].name, "%s", param);

    struct nf_bundle bundle = open_bundle();
    const struct nf_bundle_table *table = nf_bundle_load(&bundle, memory);
    start(table, &env, memory + bundle.tls_at);
    const struct nf_workload *const *entry = table->workloads;
    while (strcmp((*entry)->name, name) != 0)
        assert_ptr_not_equal(++entry, table->workloads_end);
    return (struct hosted){*entry, (*entry)->setup ? (*entry)->setup() : NULL};
}

uint64_t hosted_run(const struct hosted *hosted)
{
    if (hosted->workload->reset)
        hosted->workload->reset(hosted->state);
    return hosted->workload->run(hosted->state);
}
