#include "host/events/file_cores.h"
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
#define ONE(core) {.plain = (core)}
    {"nehalemep", ONE("nehalem")},
    {"nehalemex", ONE("nehalem-ex")},
    {"westmereep-sp", ONE("westmere")},
    {"westmereep-dp", ONE("westmere-ep")},
    {"westmereex", ONE("westmere-ep")},
    {"jaketown", ONE("sandybridge-ep")},
    {"ivytown", ONE("ivybridge-ep")},
    {"haswellx", ONE("haswell-ep")},
    {"broadwellx", ONE("broadwell-ep")},
    {"broadwellde", ONE("broadwell-ep")},
    {"skylakex", ONE("skylake-sp")},
    {"cascadelakex", ONE("skylake-sp")},
    {"tigerlake", ONE("icelake")},
    {"rocketlake", ONE("icelake")},
    {"icelakex", ONE("icelake-sp")},
    {"emeraldrapids", ONE("sapphirerapids")},
    {"elkhartlake", ONE("tremont")},
    {"snowridgex", ONE("tremont")},
    {"alderlaken", ONE("gracemont")},
    {"sierraforest", ONE("crestmont")},
    {"grandridge", ONE("crestmont")},
    {"clearwaterforest", ONE("darkmont")},
    {"amdzen1", ONE("zen1")},
    {"amdzen2", ONE("zen2")},
    {"amdzen3", ONE("zen3")},
    {"amdzen4", ONE("zen4")},
    {"amdzen5", ONE("zen5")},
    {"amdzen6", ONE("zen6")},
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
