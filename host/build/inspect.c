#include "host/build/inspect.h"
#include "host/build/recipe.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define EACH_WORKLOAD(entry, linked)                                                               \
    for (const struct nf_workload *const *(entry) = (linked)->table->workloads;                    \
         (entry) != (linked)->table->workloads_end; (entry)++)

struct linked linked_open(const char *path)
{
    struct linked linked = {.path = path, .file = must_read(path)};
    struct nf_error error;
    if (!nf_bundle_open(&linked.bundle, linked.file.data, linked.file.size, &error))
        die("%s", error.text);
    unsigned char *base = xcalloc(1, linked.bundle.size);
    linked.table = nf_bundle_load(&linked.bundle, base);
    linked.base = base;
    return linked;
}

struct words linked_own_names(const struct linked *linked)
{
    struct words names = {0};
    EACH_WORKLOAD(entry, linked)
    {
        const struct nf_workload *workload = *entry;
        if (workload->traits & NF_BUILT_IN)
            continue;
        if (!workload->name || !workload->name[0])
            die("an NF_WORKLOAD has no .name");
        if (!workload->run)
            die("workload %s has no .run", workload->name);
        if (words_hold(&names, workload->name))
            die("two workloads are named %s\n"
                "  Rename one, or compare two versions with --variant old=... --variant new=...",
                workload->name);
        words_add(&names, workload->name, NULL);
    }
    return names;
}

bool linked_has_built_in(const struct linked *linked, const struct words *names)
{
    EACH_WORKLOAD(entry, linked)
    if ((*entry)->traits & NF_BUILT_IN && words_hold(names, (*entry)->name))
        return true;
    return false;
}

/* Two bytes can also lie inside another instruction, so a disassembler has the last word. */
static bool holds_system_call(const struct linked *linked, size_t start, size_t end)
{
    struct words command = {0};
    struct bytes listing;
    words_add(&command, "objdump", "-d", "--no-show-raw-insn",
              xasprintf("--start-address=%zu", start), xasprintf("--stop-address=%zu", end),
              linked->path, NULL);
    if (!tool_run(&command, &listing))
        die("objdump cannot read the bundle: %s", listing.data);
    bool found = strstr(listing.data, "\tsyscall") || strstr(listing.data, "\tint    $0x80");
    free(listing.data);
    return found;
}

void linked_refuse_system_calls(const struct linked *linked)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)linked->file.data;
    const Elf64_Shdr *text = (const Elf64_Shdr *)(linked->file.data + header->e_shoff) + 1;
    enum { LONGEST_INSTRUCTION = 15 };
    size_t checked_from = SIZE_MAX;
    /* bundle.ld puts the code first, at 0. Going backwards, one listing does for each function. */
    for (size_t at = text->sh_size - 1; at-- > 0;) {
        const unsigned char *code = linked->base + at;
        if (at >= checked_from ||
            (memcmp(code, "\x0f\x05", 2) != 0 && memcmp(code, "\xcd\x80", 2) != 0))
            continue;
        uint64_t into;
        const char *function = nf_bundle_symbol(&linked->bundle, at, &into);
        if (!function)
            continue;
        checked_from = at - into;
        if (holds_system_call(linked, checked_from, at + LONGEST_INSTRUCTION))
            die("%s holds a system call instruction, and workloads run with no operating system",
                function);
    }
}

/* The instructions that compilers make of a function that only returns a constant or its state. */
static const struct {
    const char *opcode;
    size_t size;
} idle_instructions[] = {
    {"\xf3\x0f\x1e\xfa", 4}, /* endbr64 */
    {"\x31\xc0", 2},         /* xor eax, eax */
    {"\xb8", 5},             /* mov eax, imm32 */
    {"\x48\xc7\xc0", 7},     /* mov rax, imm32 */
    {"\x48\xb8", 10},        /* mov rax, imm64 */
    {"\x48\x89\xf8", 3},     /* mov rax, rdi */
    {"\x55", 1},             /* push rbp */
    {"\x48\x89\xe5", 3},     /* mov rbp, rsp */
    {"\x5d", 1},             /* pop rbp */
};

static bool does_nothing(const char *code)
{
    for (size_t i = 0; i < ARRAY_LEN(idle_instructions); i++)
        if (strncmp(code, idle_instructions[i].opcode, strlen(idle_instructions[i].opcode)) == 0)
            return does_nothing(code + idle_instructions[i].size);
    return *code == '\xc3'; /* ret */
}

void linked_warn_of_empty_bodies(const struct linked *linked, const char *variant)
{
    EACH_WORKLOAD(entry, linked)
    if (!((*entry)->traits & NF_BUILT_IN) && does_nothing((const char *)(*entry)->run))
        notice("warning: the body of %s%s%s is empty: it only returns a constant\n"
               "  The compiler may have removed or precomputed the work. Return its result,\n"
               "  pass inputs through nf_opaque(), and give other results to nf_keep().",
               (*entry)->name, variant[0] ? "/variant=" : "", variant);
}
