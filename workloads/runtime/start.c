/* The bundle's table, and the start of each round. */
#include "workloads/runtime/runtime.h"
#include <elf.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef void constructor(void);

/* From bundle.ld. */
extern const struct nf_workload *const nf_workloads_start[], *const nf_workloads_end[];
extern constructor *const nf_constructors_start[], *const nf_constructors_end[];
extern const Elf64_Rela nf_relocations_start[], nf_relocations_end[];
extern char nf_bundle_base[];

struct nf_round_env *nf_env;

/* Functions that choose their code by processor: target_clones and ifunc. */
static void resolve_ifuncs(void)
{
    for (const Elf64_Rela *entry = nf_relocations_start; entry != nf_relocations_end; entry++) {
        if (ELF64_R_TYPE(entry->r_info) != R_X86_64_IRELATIVE)
            continue;
        uintptr_t base = (uintptr_t)nf_bundle_base;
        uintptr_t (*resolver)(void) = (uintptr_t (*)(void))(base + entry->r_addend);
        *(uintptr_t *)(base + entry->r_offset) = resolver();
    }
}

static void start(struct nf_round_env *env)
{
    nf_env = env;
    resolve_ifuncs();
    uselocale(LC_GLOBAL_LOCALE);      /* musl finds the locale through FS */
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses nothing */
    for (constructor *const *next = nf_constructors_start; next != nf_constructors_end; next++)
        (*next)();
}

uint64_t nf_empty(void *state)
{
    (void)state;
    return 0;
}

uint64_t nf_param(const char *name)
{
    for (size_t i = 0; i < nf_env->param_count; i++)
        if (strcmp(nf_env->params[i].name, name) == 0)
            return nf_env->params[i].value;
    nf_abort("nf_param(\"%s\") is not declared: add .params = \"%s=DEFAULT\" to NF_WORKLOAD", name,
             name);
}

uint64_t nf_layout_seed(void)
{
    return nf_env->layout_seed;
}

const struct nf_bundle_table nf_bundle_table = {
    .version = NF_ABI_VERSION,
    .workloads = nf_workloads_start,
    .workloads_end = nf_workloads_end,
    .start = start,
    .empty = nf_empty,
};
