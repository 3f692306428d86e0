#include "host/cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void drop_words(struct args *args, int at, int count)
{
    args->count -= count;
    memmove(args->words + at, args->words + at + count,
            (size_t)(args->count - at) * sizeof(char *));
}

bool args_flag(struct args *args, const char *name)
{
    int before = args->count;
    for (int i = args->count - 1; i >= 0; i--)
        if (strcmp(args->words[i], name) == 0)
            drop_words(args, i, 1);
    return args->count < before;
}

const char *args_value(struct args *args, const char *name)
{
    size_t length = strlen(name);
    for (int i = 0; i < args->count; i++) {
        const char *word = args->words[i];
        if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '='))
            continue;
        bool joined = word[length] == '=';
        if (!joined && i + 1 == args->count)
            die("%s needs a value", name);
        const char *value = joined ? word + length + 1 : args->words[i + 1];
        drop_words(args, i, joined ? 1 : 2);
        return value;
    }
    return NULL;
}

void args_finish(struct args *args, int least, int most)
{
    for (int i = 0; i < args->count; i++)
        if (args->words[i][0] == '-' && args->words[i][1])
            die("unknown or repeated option '%s'; --help lists the options", args->words[i]);
    if (args->count < least)
        die("an argument is missing; --help shows the usage");
    if (args->count > most)
        die("unexpected argument '%s'; --help shows the usage", args->words[most]);
}

/* Messages quote users' files, whose control characters must not reach the terminal. */
static void say(const char *format, va_list args)
{
    char text[16384];
    vsnprintf(text, sizeof text, format, args);
    for (char *at = text; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f)
            *at = '?';
    fflush(stdout);
    fprintf(stderr, "noisefloor: %s\n", text);
}

void notice(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
}

void die(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    exit(EXIT_USAGE);
}

void write_stdout(const char *text, size_t size)
{
    fwrite(text, 1, size, stdout);
}

static void *checked(void *memory)
{
    if (!memory)
        die("out of memory; read less at once with --series or --run, or raise the limit");
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(NF_MAX(count, 1), NF_MAX(size, 1)));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, NF_MAX(count, 1), NF_MAX(size, 1)));
}

char *xasprintf(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}
