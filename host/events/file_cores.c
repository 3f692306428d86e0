/* Which cores a JSON file of events is for. The files do not say, but their names do. */
#include "host/cli/cli.h"
#include "host/events/cores.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What perfmon calls its files and Linux its folders, where that is not our name for the core. */
static const struct product {
    const char *name;
    struct file_cores cores;
} products[] = {
    {"nehalemep", {.plain = "nehalem"}},
    {"nehalemex", {.plain = "nehalem-ex"}},
    {"westmereep-sp", {.plain = "westmere"}},
    {"westmereep-dp", {.plain = "westmere-ep"}},
    {"westmereex", {.plain = "westmere-ep"}},
    {"jaketown", {.plain = "sandybridge-ep"}},
    {"ivytown", {.plain = "ivybridge-ep"}},
    {"haswellx", {.plain = "haswell-ep"}},
    {"broadwellx", {.plain = "broadwell-ep"}},
    {"broadwellde", {.plain = "broadwell-ep"}},
    {"skylakex", {.plain = "skylake-sp"}},
    {"cascadelakex", {.plain = "skylake-sp"}},
    {"tigerlake", {.plain = "icelake"}},
    {"rocketlake", {.plain = "icelake"}},
    {"icelakex", {.plain = "icelake-sp"}},
    {"emeraldrapids", {.plain = "sapphirerapids"}},
    {"elkhartlake", {.plain = "tremont"}},
    {"snowridgex", {.plain = "tremont"}},
    {"alderlaken", {.plain = "gracemont"}},
    {"sierraforest", {.plain = "crestmont"}},
    {"grandridge", {.plain = "crestmont"}},
    {"clearwaterforest", {.plain = "darkmont"}},
    {"amdzen1", {.plain = "zen1"}},
    {"amdzen2", {.plain = "zen2"}},
    {"amdzen3", {.plain = "zen3"}},
    {"amdzen4", {.plain = "zen4"}},
    {"amdzen5", {.plain = "zen5"}},
    {"amdzen6", {.plain = "zen6"}},
    {"alderlake", {NULL, "goldencove", "gracemont", NULL}},
    {"meteorlake", {NULL, "redwoodcove", "crestmont", NULL}},
    {"lunarlake", {NULL, "lioncove", "skymont", NULL}},
    {"arrowlake", {NULL, "lioncove", "skymont", "crestmont"}},
    {"pantherlake", {NULL, "cougarcove", "darkmont", NULL}},
};

static struct file_cores only(const struct cpu_id *cpu)
{
    const char *core = xasprintf("%s", cpu->core);
    if (cpu_is_atom(cpu) || strstr(core, "-atom"))
        return (struct file_cores){.plain = core, .atom = core};
    return (struct file_cores){.plain = core, .big = core};
}

/* The last word that says something counts: alderlake_gracemont_core.json is for Gracemont. */
static bool guess(char *words, struct file_cores *cores)
{
    bool found = false;
    for (char *letter = words; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (const char *word; (word = strsep(&words, "_."));) {
        struct cpu_id cpu;
        if (core_from_name(word, &cpu)) {
            *cores = only(&cpu);
            found = true;
        }
        for (size_t i = 0; i < ARRAY_LEN(products); i++) {
            if (strcmp(word, products[i].name) == 0) {
                *cores = products[i].cores;
                found = true;
            }
        }
    }
    return found;
}

bool file_cores_find(const char *argument, char **path, struct file_cores *cores,
                     struct nf_error *error)
{
    *path = xasprintf("%s", argument);
    char *core = access(argument, F_OK) == 0 ? NULL : strrchr(*path, '@');
    struct cpu_id cpu;
    if (core) {
        *core++ = '\0';
        if (!core_must_exist(core, &cpu, error))
            return false;
        *cores = only(&cpu);
        return true;
    }

    char *full = realpath(*path, NULL);
    if (!full)
        return nf_fail(error, "cannot read %s: %s", *path, strerror(errno));
    char *name = strrchr(full, '/');
    *name++ = '\0';
    /* Linux names a file for its topic, and the folder for the processor. */
    bool found = guess(name, cores) ||
                 (!strstr(argument, "_core.json") && *full && guess(strrchr(full, '/') + 1, cores));
    free(full);
    return found || nf_fail(error,
                            "the name of %s does not say which core it is for; write "
                            "--events-file %s@CORE, with the core-type of the machine's log",
                            *path, *path);
}
