#include <noisefloor.h>
#include <stdlib.h>

static uint64_t crash(void *state)
{
    (void)state;
    __asm__ volatile("movq $1, 0x10");
    return 0;
}

static uint64_t hang(void *state)
{
    (void)state;
    __asm__ volatile("1: jmp 1b");
    return 0;
}

static uint64_t overflow(void *state)
{
    (void)state;
    __asm__ volatile("1: call 1b");
    return 0;
}

/* Each call grows the heap, so the platform is entered with the bundle's FS. */
static uint64_t leak(void *state)
{
    static _Thread_local uint64_t answer = 42;
    static void *volatile latest;
    (void)state;
    latest = malloc(1 << 18);
    return latest ? answer : 0;
}

NF_WORKLOAD(.name = "crash", .run = crash);
NF_WORKLOAD(.name = "hang", .run = hang);
NF_WORKLOAD(.name = "overflow", .run = overflow);
NF_WORKLOAD(.name = "leak", .run = leak);
