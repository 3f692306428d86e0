/* Seeded: among clean files of random formats, `check` passes, and with one defect it never does.
 */
#include "host/cli/cli.h"
#include "host/cli/tools.h"
#include "tests/compare/made_runs.h"
#include "tests/compare/result_files.h"
#include "tests/unit/unit.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIALS 60
#define SUITES 3

static unsigned pick(unsigned count)
{
    return (unsigned)(made_uniform() * count);
}

/* Returns its exit code, and leaves what it printed in *output. */
static int noisefloor(struct bytes *output, char *command, char *first, const char *second,
                      char *option)
{
    struct words argv = {0};
    pid_t pid;
    int status;
    words_add(&argv, "build/noisefloor", command, first, second, option, NULL);
    int from = tool_start(&argv, strcmp(command, "check") == 0, &pid);
    assert_true(descriptor_read(from, output));
    close(from);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void write_suite(const char *folder, const struct result_format *format,
                        const struct suite *suite)
{
    char *path = xasprintf("%s/%u", folder, suite->number);
    FILE *out = fopen(path, "w");
    assert_non_null(out);
    format->write(out, suite);
    fclose(out);
    if (format->export) {
        struct bytes exported;
        assert_int_equal(noisefloor(&exported, "export", path, format->export, NULL), 0);
        out = fopen(path, "w");
        assert_non_null(out);
        fwrite(exported.data, 1, exported.size, out);
        fclose(out);
        free(exported.data);
    }
    free(path);
}

static void expect_pass(char *base, const char *today, bool passes, const char *what)
{
    struct bytes output;
    int code = noisefloor(&output, "check", base, today, "--margin=5");
    if ((code == EXIT_OK) != passes || code == EXIT_USAGE)
        fail_msg("%s: exit %d\n%s", what, code, output.data);
    free(output.data);
}

TEST(one_defect_among_clean_files_never_passes)
{
    char *base = xasprintf("%s/base", scratch_folder()),
         *today = xasprintf("%s/today", scratch_folder());
    assert_int_equal(mkdir(base, 0700) | mkdir(today, 0700), 0);
    size_t format_count = 0;
    while (result_format_at(format_count))
        format_count++;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        const struct result_format *formats[SUITES];
        struct suite suites[SUITES];
        for (unsigned i = 0; i < SUITES; i++) {
            formats[i] = result_format_at(pick(format_count));
            suites[i] = (struct suite){.number = i};
            for (unsigned series = 0; series < FILE_SERIES; series++)
                suites[i].levels[series] = 2000 * pow(100, made_uniform());
            write_suite(base, formats[i], &suites[i]);
            suites[i].is_new = true;
            write_suite(today, formats[i], &suites[i]);
        }
        expect_pass(base, today, true, "clean files");

        unsigned which = pick(SUITES);
        suites[which].defect = 1 + pick(formats[which]->last_defect);
        suites[which].victim = pick(FILE_SERIES);
        suites[which].factor = 1.08 * pow(10, made_uniform() * made_uniform());
        write_suite(today, formats[which], &suites[which]);
        char what[80];
        nf_format(what, sizeof what, "defect %d in %s", suites[which].defect, formats[which]->name);
        expect_pass(base, today, false, what);
    }
    free(base);
    free(today);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_defect_among_clean_files_never_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
