/* What the subcommands share: registration, arguments, messages and memory. */
#ifndef NF_HOST_CLI_H
#define NF_HOST_CLI_H
#include "core/text.h"

enum exit_code { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_UNDECIDED = 3 };

/* The words after the subcommand's name. Taking an option removes it. */
struct args {
    int count;
    char **words;
};

struct command {
    const char *name;
    const char *usage;   /* what follows the name */
    const char *summary; /* one line */
    const char *options; /* lines for --help; may be NULL */
    enum exit_code (*run)(struct args *args);
};

/* A subcommand registers itself, so that a build has those whose files it links. */
#define COMMAND(...)                                                                               \
    static const struct command this_command = {__VA_ARGS__};                                      \
    __attribute__((used, section("nf_commands"))) static const struct command *const registered =  \
        &this_command

bool args_flag(struct args *args, const char *name);
/* The value of the first "NAME VALUE" or "NAME=VALUE", or NULL. Exits if the value is missing. */
const char *args_value(struct args *args, const char *name);
/* Exits if an option is left over, or if the other words number under least or over most. */
void args_finish(struct args *args, int least, int most);

/* Both print "noisefloor: ..." on standard error. die exits with EXIT_USAGE. */
NF_PRINTF(1, 2) void notice(const char *format, ...);
NF_PRINTF(1, 2) _Noreturn void die(const char *format, ...);

/* An nf_writer for standard output. main reports a failed write. */
void write_stdout(const char *text, size_t size);

/* These exit with a message when memory runs out. xcalloc zeroes. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *memory, size_t count, size_t size);
NF_PRINTF(1, 2) char *xasprintf(const char *format, ...);
#endif
