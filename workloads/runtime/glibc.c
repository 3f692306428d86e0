/* Names that glibc's headers put into objects and musl lacks: the checked functions of
 * _FORTIFY_SOURCE, and the C23 number parsers of glibc 2.38. */
#include "workloads/runtime/runtime.h"
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No header declares these, so each gets its prototype here. */
#define ENTRY(declaration)                                                                         \
    REPLACEABLE declaration;                                                                       \
    declaration

#define CHECK(needed, room) check(__func__, needed, room)

static void check(const char *function, size_t needed, size_t room)
{
    if (needed > room)
        nf_abort("buffer overflow detected by %s: %zu bytes into %zu", function, needed, room);
}

/* For functions that write at most `size` bytes, given a second argument of this type. */
#define SIZED(name, type)                                                                          \
    ENTRY(void *__##name##_chk(void *to, type from, size_t size, size_t room))                     \
    {                                                                                              \
        CHECK(size, room);                                                                         \
        return name(to, from, size);                                                               \
    }

SIZED(memcpy, const void *)
SIZED(memmove, const void *)
SIZED(mempcpy, const void *)
SIZED(memset, int)
SIZED(strncpy, const char *)
SIZED(stpncpy, const char *)

ENTRY(void __explicit_bzero_chk(void *to, size_t size, size_t room))
{
    CHECK(size, room);
    explicit_bzero(to, size);
}

ENTRY(char *__stpcpy_chk(char *to, const char *from, size_t room))
{
    size_t length = strlen(from);
    CHECK(length + 1, room);
    return (char *)memcpy(to, from, length + 1) + length;
}

ENTRY(char *__strcpy_chk(char *to, const char *from, size_t room))
{
    __stpcpy_chk(to, from, room);
    return to;
}

ENTRY(char *__strncat_chk(char *to, const char *from, size_t most, size_t room))
{
    CHECK(strlen(to) + strnlen(from, most) + 1, room);
    return strncat(to, from, most);
}

ENTRY(char *__strcat_chk(char *to, const char *from, size_t room))
{
    return __strncat_chk(to, from, PTRDIFF_MAX, room);
}

#define TRUNCATING(name)                                                                           \
    ENTRY(size_t __##name##_chk(char *to, const char *from, size_t size, size_t room))             \
    {                                                                                              \
        CHECK(size, room);                                                                         \
        return name(to, from, size);                                                               \
    }

TRUNCATING(strlcpy)
TRUNCATING(strlcat)

ENTRY(void __longjmp_chk(jmp_buf target, int value))
{
    longjmp(target, value);
}

/* The level argument asks glibc for checks of the format, which are left out. */
#define LEVEL int level __attribute__((unused))

ENTRY(int __vsnprintf_chk(char *to, size_t size, LEVEL, size_t room, const char *format,
                          va_list args))
{
    CHECK(size, room);
    return vsnprintf(to, size, format, args);
}

ENTRY(int __vsprintf_chk(char *to, LEVEL, size_t room, const char *format, va_list args))
{
    int length = vsnprintf(to, room < INT32_MAX ? room : INT32_MAX, format, args);
    CHECK(length + 1, room);
    return length;
}

ENTRY(int __vfprintf_chk(FILE *stream, LEVEL, const char *format, va_list args))
{
    return vfprintf(stream, format, args);
}

ENTRY(int __vprintf_chk(LEVEL, const char *format, va_list args))
{
    return vprintf(format, args);
}

ENTRY(int __vasprintf_chk(char **text, LEVEL, const char *format, va_list args))
{
    return vasprintf(text, format, args);
}

#define VARIADIC(declaration, call)                                                                \
    ENTRY(declaration)                                                                             \
    {                                                                                              \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        int result = (call);                                                                       \
        va_end(args);                                                                              \
        return result;                                                                             \
    }

VARIADIC(int __snprintf_chk(char *to, size_t size, LEVEL, size_t room, const char *format, ...),
         __vsnprintf_chk(to, size, level, room, format, args))
VARIADIC(int __sprintf_chk(char *to, LEVEL, size_t room, const char *format, ...),
         __vsprintf_chk(to, level, room, format, args))
VARIADIC(int __fprintf_chk(FILE *stream, LEVEL, const char *format, ...),
         vfprintf(stream, format, args))
VARIADIC(int __printf_chk(LEVEL, const char *format, ...), vprintf(format, args))
VARIADIC(int __asprintf_chk(char **text, LEVEL, const char *format, ...),
         vasprintf(text, format, args))
VARIADIC(int __isoc23_sscanf(const char *text, const char *format, ...),
         vsscanf(text, format, args))

ENTRY(int __isoc23_vsscanf(const char *text, const char *format, va_list args))
{
    return vsscanf(text, format, args);
}

#define PARSER(type, name)                                                                         \
    ENTRY(type __isoc23_##name(const char *text, char **end, int base))                            \
    {                                                                                              \
        return name(text, end, base);                                                              \
    }

PARSER(long, strtol)
PARSER(long long, strtoll)
PARSER(unsigned long, strtoul)
PARSER(unsigned long long, strtoull)
PARSER(intmax_t, strtoimax)
PARSER(uintmax_t, strtoumax)
