/* What ordinary C code expects of its surroundings. */
#include <ctype.h>
#include <errno.h>
#include <immintrin.h>
#include <math.h>
#include <noisefloor.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static uint64_t order;

__attribute__((constructor)) static void last(void)
{
    order = order * 10 + 3;
}

__attribute__((constructor(300))) static void second(void)
{
    order = order * 10 + 2;
}

__attribute__((constructor(200))) static void first(void)
{
    order = order * 10 + 1;
}

static uint64_t run_constructors(void *state __attribute__((unused)))
{
    return order;
}

static _Thread_local uint64_t initialised = 42;
static _Thread_local const char *pointer = "text";
static _Thread_local _Alignas(64) char zeroed[100];

static uint64_t run_thread_local(void *state __attribute__((unused)))
{
    const char *aligned = nf_opaque(zeroed);
    return *nf_opaque(&initialised) + strlen(*nf_opaque(&pointer)) + aligned[99] +
           (uintptr_t)aligned % 64;
}

static uint64_t run_math(void *state __attribute__((unused)))
{
    double x = nf_opaque(0.5);
    long double wide = nf_opaque(x);
    unsigned __int128 huge = (unsigned __int128)nf_opaque(UINT64_MAX) << 10;
    return llround(1e9 * (sin(x) + exp(x) + log(x) + pow(x, 2.5) + sqrtl(wide) + tanhf((float)x))) /
               1000 +
           huge % nf_opaque(1000003);
}

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static uint64_t run_library(void *state __attribute__((unused)))
{
    int numbers[] = {3, 9, 1, 7};
    char text[64], word[8], *end;
    qsort(numbers, 4, sizeof *numbers, descending);
    snprintf(text, sizeof text, "%s %.17g", nf_opaque("abc"), 0.1 * numbers[0]);
    sscanf(text, "%7s", word);
    errno = 0;
    strtol(nf_opaque("99999999999999999999"), &end, 10);
    uint64_t sum = (errno == ERANGE) + (strlen(strerror(errno)) > 5) + (isalpha(word[0]) != 0);
    sum += toupper(word[1]) + (strtod(text + 4, NULL) == 0.1 * 9) + mblen(word, 3);
    static jmp_buf back;
    if (setjmp(back) == 0)
        longjmp(back, 1);
    return sum * 10 + numbers[3];
}

__attribute__((target("avx2"))) static uint64_t run_avx2(void *state __attribute__((unused)))
{
    __m256i lanes = nf_opaque(_mm256_setr_epi64x(1, 2, 3, 4));
    return _mm256_extract_epi64(_mm256_add_epi64(lanes, lanes), 3);
}

__attribute__((target_clones("sse4.2", "default"))) static int doubled(int value)
{
    return 2 * value;
}

static uint64_t run_dispatch(void *state __attribute__((unused)))
{
    static int (*volatile indirect)(int) = doubled;
    return doubled(nf_opaque(10)) + indirect(100) + (__builtin_cpu_supports("sse2") != 0);
}

NF_WORKLOAD(.name = "constructors", .run = run_constructors);
NF_WORKLOAD(.name = "thread-local", .run = run_thread_local);
NF_WORKLOAD(.name = "math", .run = run_math);
NF_WORKLOAD(.name = "library", .run = run_library);
NF_WORKLOAD(.name = "avx2", .run = run_avx2);
NF_WORKLOAD(.name = "dispatch", .run = run_dispatch);
