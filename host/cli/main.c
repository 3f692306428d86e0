/* Finds the subcommand and runs it. */
#include "host/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The linker brackets the section that COMMAND fills. */
extern const struct command *const __start_nf_commands[], *const __stop_nf_commands[];

static size_t command_count(void)
{
    return (size_t)(__stop_nf_commands - __start_nf_commands);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct command *)a)->name, ((const struct command *)b)->name);
}

static void print_overview(FILE *out)
{
    struct command *sorted = xcalloc(command_count(), sizeof *sorted);
    for (size_t i = 0; i < command_count(); i++)
        sorted[i] = *__start_nf_commands[i];
    qsort(sorted, command_count(), sizeof *sorted, by_name);
    fputs("usage: noisefloor COMMAND [ARGUMENT...]\n\n"
          "Times small pieces of code with and without an operating system, and says why\n"
          "the result varies.\n\n",
          out);
    for (size_t i = 0; i < command_count(); i++)
        fprintf(out, "  %-10s %s\n", sorted[i].name, sorted[i].summary);
    fputs("\n`noisefloor COMMAND --help` gives a command's arguments.\n", out);
    free(sorted);
}

static const struct command *find_command(const char *name)
{
    struct nf_nearest nearest = {.word = name};
    for (size_t i = 0; i < command_count(); i++) {
        if (strcmp(__start_nf_commands[i]->name, name) == 0)
            return __start_nf_commands[i];
        nf_nearest_offer(&nearest, __start_nf_commands[i]->name);
    }
    die("unknown command '%s'; the nearest is '%s', and --help lists them all", name, nearest.best);
}

static enum exit_code dispatch(int count, char **words)
{
    bool help = count > 0 &&
                (!strcmp(*words, "help") || !strcmp(*words, "--help") || !strcmp(*words, "-h"));
    if (count == help) {
        print_overview(help ? stdout : stderr);
        return help ? EXIT_OK : EXIT_USAGE;
    }
    if (strcmp(*words, "--version") == 0) {
        puts("noisefloor " NF_VERSION);
        return EXIT_OK;
    }
    const struct command *command = find_command(words[help]);
    struct args args = args_parse(count - help - 1, words + help + 1, command->options);
    if (!args_flag(&args, "--help") && !help)
        return command->run(&args);
    printf("usage: noisefloor %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    args_print_help(command->options);
    if (command->closing)
        nf_print_folded(write_stdout, "", "\n%s", command->closing);
    return EXIT_OK;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a size limit then fails the write, and the subcommand can save its work. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    enum exit_code code = dispatch(argc - 1, argv + 1);
    errno = 0;
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write to standard output: %s",
            errno ? strerror(errno) : "it is closed or full");
    return (int)code;
}
