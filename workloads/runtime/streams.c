/* Stands under musl's stdio in place of its system calls: stdout and stderr go to the round's
 * buffer. */
#include "workloads/runtime/runtime.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The start of musl's FILE (src/internal/stdio_impl.h). */
struct stream {
    unsigned flags;
    void *read_position, *read_end, *close;
    char *write_end, *write_position;
    void *zero;
    char *write_base;
};

size_t __stdio_write(struct stream *stream, const char *text, size_t size);
size_t __stdout_write(struct stream *stream, const char *text, size_t size)
    __attribute__((alias("__stdio_write")));
int64_t __stdio_seek(struct stream *stream, int64_t offset, int whence);
int __stdio_close(struct stream *stream);

static void keep(const char *text, size_t size)
{
    size_t room = sizeof nf_env->printed - 1 - nf_env->printed_size;
    size_t kept = size < room ? size : room;
    memcpy(nf_env->printed + nf_env->printed_size, text, kept);
    nf_env->printed_size += kept;
}

size_t __stdio_write(struct stream *stream, const char *text, size_t size)
{
    if (nf_env->timed)
        nf_abort("printf or other output inside .run would be timed: print from .setup or .reset");
    keep(stream->write_base, stream->write_position - stream->write_base);
    stream->write_position = stream->write_base;
    keep(text, size);
    return size;
}

int64_t __stdio_seek(struct stream *stream, int64_t offset, int whence)
{
    (void)stream, (void)offset, (void)whence;
    errno = ESPIPE;
    return -1;
}

int __stdio_close(struct stream *stream)
{
    (void)stream;
    return 0;
}

/* musl's own versions of these wait for a lock with a system call. */
REPLACEABLE int fputc(int byte, FILE *stream)
{
    return putc_unlocked(byte, stream);
}

REPLACEABLE int putchar(int byte)
{
    return fputc(byte, stdout);
}

REPLACEABLE int fgetc(FILE *stream)
{
    return getc_unlocked(stream);
}

REPLACEABLE int putc(int byte, FILE *stream) __attribute__((alias("fputc")));
REPLACEABLE int getc(FILE *stream) __attribute__((alias("fgetc")));
