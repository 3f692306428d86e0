#include "host/build/sources.h"
#include "host/cli/cli.h"
#include "host/cli/files.h"
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool source_needs_compiling(const char *path)
{
    return matches(path, "*.[cSs]");
}

bool source_is_library_of_workloads(const char *path)
{
    static const char section[] = "nf_workloads";
    if (!matches(path, "*.a"))
        return false;
    struct bytes file = must_read(path);
    bool found = memmem(file.data, file.size, section, sizeof section);
    free(file.data);
    return found;
}

void refuse_with_wrapper(const char *reason)
{
    notice("%s", reason);
    fputs("Put this in a C file, and give it with the code's .c, .o or .a files:\n\n"
          "    #include <noisefloor.h>\n\n"
          "    int my_function(int argument);\n\n"
          "    static uint64_t run(void *state)\n"
          "    {\n"
          "        (void)state;\n"
          "        return my_function(nf_opaque(42));\n"
          "    }\n\n"
          "    NF_WORKLOAD(.name = \"mine\", .run = run);\n\n"
          "A whole program needs an operating system. Time it there, and read the result:\n\n"
          "    for i in $(seq 100); do perf stat -x, -o perf.csv --append ./program; done\n"
          "    noisefloor show perf.csv\n",
          stderr);
    exit(EXIT_USAGE);
}

void source_check(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        die("cannot read %s: %s%s", path, strerror(errno),
            strpbrk(path, "./")
                ? ""
                : "\n  To choose a workload by name, write workloads=NAME. A setting is one word,\n"
                  "  as in runs=1000, so put quotes around one that has spaces.");
    if (!S_ISREG(status.st_mode))
        die("%s is not a regular file: give .c, .S, .o or .a files", path);
    if (source_needs_compiling(path) || matches(path, "*.[oa]"))
        return;
    if (matches(path, "*.so?(.[0-9]*)"))
        refuse_with_wrapper(xasprintf(
            "%s is a shared library, which needs a dynamic loader: use its static form", path));
    if (matches(path, "*.@(cc|cpp|cxx|rs|zig)"))
        die("%s is not C: compile it to a position-independent .o or .a file, and give that", path);
    if (status.st_mode & S_IXUSR)
        refuse_with_wrapper(xasprintf("%s is an executable, and noisefloor times functions", path));
    die("%s is no source file: give .c, .S, .o or .a files, and a plan as a .cfg file", path);
}
