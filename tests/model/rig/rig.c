#include "tests/model/rig/rig.h"
#include "arch/metal/core.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROFILES       "tests/model/profiles" /* tests run in the top folder */
#define MAX_REPORTED   6
#define ENDLESS_WAIT_S 120

struct nf_run boot_run;
static const struct rig *running;
static unsigned failures;

bool expect(bool condition, const char *format, ...)
{
    static const char *const boots[] = {"fresh", "managed", "recorded"};
    if (condition || failures++ >= MAX_REPORTED)
        return condition;
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s, %s boot, cpu %u: ", running->name, boots[running->boot], hw_cpu_index());
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    return false;
}

static void boot(const struct rig *rig)
{
    model_boot(&model, rig->machine, rig->boot, rig->faults);
    without_timer = rig->without_timer;
    for (this_cpu = model.cpus; this_cpu < model.cpus + model.cpu_count; this_cpu++)
        core_identity();
    this_cpu = model.cpus;
    meter_describe(&boot_run);
    model_check_restored(&model, true);
}

bool rig_run(const struct rig *rig, void (*scenario)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would go on with the next test in this process. */
        signal(SIGSEGV, SIG_DFL);
        signal(SIGFPE, SIG_DFL);
        signal(SIGILL, SIG_DFL);
        alarm(ENDLESS_WAIT_S);
        running = rig;
        boot(rig);
        scenario();
        if (model.violation_count)
            failures = NF_MIN(failures, MAX_REPORTED - 1u);
        expect(model.violation_count == 0, "%u violations:\n%s", model.violation_count,
               model.violations);
        fflush(stdout);
        _exit(failures > 0);
    }
    int status = -1;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        fprintf(stderr, "%s: %s\n", rig->name, strsignal(WTERMSIG(status)));
    return status == 0;
}

void *rig_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

const struct machine *rig_profile(const char *name)
{
    static struct machine machine;
    char path[4096];
    snprintf(path, sizeof path, PROFILES "/%s.txt", name);
    if (!machine_load(&machine, path))
        exit(1);
    return &machine;
}

static unsigned check_files(const char *pattern, bool (*check)(struct rig rig))
{
    static struct machine machine;
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) {
        fprintf(stderr, "no machine files match %s\n", pattern);
        return 1;
    }
    unsigned failed = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct rig rig = {strrchr(found.gl_pathv[i], '/') + 1, &machine, .boot = BOOT_FRESH};
        failed += !machine_load(&machine, found.gl_pathv[i]) || !check(rig);
    }
    printf("%zu of %zu machines passed\n", found.gl_pathc - failed, found.gl_pathc);
    globfree(&found);
    return failed;
}

unsigned rig_each_machine(bool (*check)(struct rig rig))
{
    char pattern[4096];
    unsigned failed = check_files(PROFILES "/*.txt", check);
    const char *folder = getenv("MACHINES");
    if (!folder || !*folder)
        return failed;
    snprintf(pattern, sizeof pattern, "%s/*.txt", folder);
    return failed + check_files(pattern, check);
}
