/* The ways in which a workload ends itself. Each leaves a message and traps. */
#include "workloads/runtime/runtime.h"
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void nf_abort(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(nf_env->failure, sizeof nf_env->failure, format, args);
    va_end(args);
    __builtin_trap();
}

REPLACEABLE void __assert_fail(const char *claim, const char *file, int line, const char *function)
{
    nf_abort("%s:%d: %s: assertion failed: %s", file, line, function, claim);
}

REPLACEABLE void abort(void)
{
    nf_abort("the workload called abort()");
}

REPLACEABLE void exit(int status)
{
    nf_abort("the workload called exit(%d)", status);
}

REPLACEABLE void _Exit(int status) __attribute__((alias("exit")));
REPLACEABLE void _exit(int status) __attribute__((alias("exit")));

REPLACEABLE _Noreturn void __stack_chk_fail(void);
void __stack_chk_fail(void)
{
    nf_abort("stack smashing detected by the stack protector");
}
