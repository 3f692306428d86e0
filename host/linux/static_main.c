/* The static runner: measures the payload that it carries, with the plan file beside it. */
#include "core/stick.h"
#include "host/linux/runner.h"
#include "host/linux/runs.h"
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

static const char help[] =
    "usage: " RUNNER_NAME " [PLAN...] [-o LOG]\n\n"
    "Measures the stick's workloads on this Linux. The plan is the linked-in one,\n"
    "then " NF_PLAN_FILE " beside this program, then the key=value arguments.\n\n" LOG_OPTION_HELP;

static struct nf_error error;

static void require(bool done)
{
    if (!done)
        die("%s", error.text);
}

static void *allocate(size_t size)
{
    return xcalloc(size, 1);
}

static void open_payload(struct nf_payload *payload)
{
    static struct bytes self;
    struct bytes packed;
    require(file_read(SELF, &self, &error));
    if (!runner_find_payload(&self, &packed))
        die("this runner carries no workloads; use the one on a stick from `noisefloor image`");
    require(nf_payload_open(payload, packed.data, packed.size, &error));
}

static void add_plan_file(struct nf_plan *plan, const char *folder, const char *name)
{
    struct bytes text;
    char *path = xasprintf("%s/%s", folder, name);
    if (access(path, F_OK) == 0) {
        require(file_read(path, &text, &error));
        require(nf_plan_add(plan, text.data, text.size, path, &error));
        free(text.data);
    }
    free(path);
}

static void add_plan_files(struct nf_plan *plan)
{
    char *program = realpath(SELF, NULL);
    if (!program)
        die("cannot find this program's folder: %s", strerror(errno));
    const char *folder = dirname(program);
    add_plan_file(plan, folder, NF_PLAN_FILE);
    add_plan_file(plan, folder, NF_PLAN_FILE_TXT);
    free(program);
}

static void add_plan_words(struct nf_plan *plan, const struct args *args)
{
    for (int i = 0; i < args->count; i++) {
        char *equals = strchr(args->words[i], '=');
        if (!equals)
            die("'%s' is no key=value word; this runner takes no sources", args->words[i]);
        *equals = '\0';
        require(nf_plan_set(plan, args->words[i], equals + 1, &error));
    }
}

int main(int argc, char **argv)
{
    static struct nf_payload payload;
    static struct nf_catalogue catalogue;
    static struct nf_plan plan;

    struct args args = {argc - 1, argv + 1};
    if (args_flag(&args, "--help") || args_flag(&args, "-h"))
        return fputs(help, stdout) < 0;
    const char *log_path = args_value(&args, "-o");
    args_finish(&args, 0, argc);

    open_payload(&payload);
    require(nf_catalogue_open(&catalogue, &payload, allocate, &error));
    require(nf_plan_add(&plan, payload.plan, strlen(payload.plan), "the linked-in plan", &error));
    add_plan_files(&plan);
    add_plan_words(&plan, &args);
    require(nf_plan_check(&plan, &catalogue, &error));
    return (int)linux_runs(&plan, &catalogue, log_path);
}
