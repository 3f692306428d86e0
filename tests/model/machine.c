#include "tests/model/machine.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORDS 7

static bool to_number(const char *word, int base, uint64_t *value)
{
    char *end;
    *value = strtoull(word, &end, base);
    return *end == '\0';
}

static bool add_leaf(struct recording *kind, char **words)
{
    uint64_t n[6];
    for (size_t i = 0; i < ARRAY_LEN(n); i++)
        if (!to_number(words[i], 16, &n[i]) || n[i] > UINT32_MAX)
            return false;
    if (kind->leaf_count == ARRAY_LEN(kind->leaves))
        return false;
    kind->leaves[kind->leaf_count++] = (struct recorded_leaf){n[0], n[1], {n[2], n[3], n[4], n[5]}};
    return true;
}

static bool add_msr(struct recording *kind, char **words)
{
    uint64_t index, value = 0;
    bool faults = strcmp(words[1], "fault") == 0;
    if (!to_number(words[0], 16, &index) || (!faults && !to_number(words[1], 16, &value)) ||
        kind->msr_count == ARRAY_LEN(kind->msrs))
        return false;
    kind->msrs[kind->msr_count++] = (struct recorded_msr){index, faults, value};
    return true;
}

static bool add_line(struct machine *machine, char **words, size_t count)
{
    uint64_t number = 0;
    bool numbered = count == 2 && to_number(words[1], 10, &number);
    if (numbered && strcmp(words[0], "cpus") == 0) {
        machine->cpus = number;
        return true;
    }
    if (numbered && strcmp(words[0], "cpu") == 0)
        return ++machine->kind_count <= MACHINE_MAX_KINDS;
    if (machine->kind_count == 0)
        return false;

    struct recording *kind = &machine->kinds[machine->kind_count - 1];
    if (numbered && strcmp(words[0], "tsc-mhz") == 0) {
        kind->tsc_mhz = number;
        return true;
    }
    if (count == 7 && strcmp(words[0], "cpuid") == 0)
        return add_leaf(kind, words + 1);
    return count == 3 && strcmp(words[0], "msr") == 0 && add_msr(kind, words + 1);
}

static bool parse_line(struct machine *machine, char *line)
{
    char *words[MAX_WORDS + 1];
    size_t count = 0;
    line[strcspn(line, "#")] = '\0';
    for (char *word; count <= MAX_WORDS && (word = strsep(&line, " \t\r"));)
        if (*word)
            words[count++] = word;
    return count == 0 || add_line(machine, words, count);
}

bool machine_parse(struct machine *machine, const char *name, const char *text)
{
    memset(machine, 0, sizeof *machine);
    char *copy = strdup(text), *rest = copy;
    unsigned number = 0;
    bool good = true;
    for (char *line; good && (line = strsep(&rest, "\n")); number++)
        good = parse_line(machine, line);
    free(copy);
    if (!good)
        fprintf(stderr, "%s:%u: not a line of a machine file, or one too many\n", name, number);
    else if (machine->kinds[0].leaf_count == 0)
        fprintf(stderr, "%s: has no cpuid lines\n", name);
    return good && machine->kinds[0].leaf_count > 0;
}

bool machine_load(struct machine *machine, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    char *text = NULL;
    size_t size = 0;
    bool good = machine_parse(machine, path, getdelim(&text, &size, '\0', file) < 0 ? "" : text);
    free(text);
    fclose(file);
    return good;
}

struct cpuid_leaf recorded_leaf(const struct recording *recording, uint32_t leaf, uint32_t subleaf)
{
    for (size_t i = 0; i < recording->leaf_count; i++)
        if (recording->leaves[i].leaf == leaf && recording->leaves[i].subleaf == subleaf)
            return recording->leaves[i].value;
    return (struct cpuid_leaf){0};
}

const struct recorded_msr *recorded_msr(const struct recording *recording, uint32_t index)
{
    for (size_t i = 0; i < recording->msr_count; i++)
        if (recording->msrs[i].index == index)
            return &recording->msrs[i];
    return NULL;
}

uint64_t recorded_value(const struct recording *recording, uint32_t index, uint64_t fallback)
{
    const struct recorded_msr *msr = recorded_msr(recording, index);
    return msr && !msr->faults ? msr->value : fallback;
}
