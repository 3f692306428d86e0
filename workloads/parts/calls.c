#include "workloads/parts/calls.h"
#include "workloads/parts/support.h"
#include <string.h>

/* Offsets from the caller. As in a real program, the slot is on a page that holds no code. */
enum { PAGE = 4096, STUB = 64, RESOLVER = 128, SLOT = 2 * PAGE, NEAREST = 4 * PAGE, ALIGN = 16 };

#define EMIT(at, bytes) ((char *)memcpy(at, bytes, sizeof(bytes) - 1) + sizeof(bytes) - 1)

static char *emit_32(char *at, int32_t value)
{
    return (char *)memcpy(at, &value, sizeof value) + sizeof value;
}

/* Ends an instruction with the distance from its end to the target. */
static char *emit_target(char *at, const char *target)
{
    return emit_32(at, target - (at + sizeof(int32_t)));
}

static void emit_caller(char *at, const char *target)
{
    at = EMIT(at, "\x31\xc0");                     /* xor eax, eax */
    at = emit_32(EMIT(at, "\xb9"), NF_CALL_COUNT); /* mov ecx, count */
    at = emit_target(EMIT(at, "\xe8"), target);    /* 1: call target */
    (void)EMIT(at, "\xff\xc9\x75\xf7\xc3\xcc");    /* dec ecx; jnz 1b; ret; int3 */
}

/* The entry of the x86-64 psABI's procedure linkage table. Returns where an unbound slot points. */
static char *emit_stub(char *at, const char *slot, const char *resolver)
{
    char *unbound = emit_target(EMIT(at, "\xff\x25"), slot); /* jmp [slot] */
    at = emit_32(EMIT(unbound, "\x68"), 0);                  /* push index */
    emit_target(EMIT(at, "\xe9"), resolver);                 /* jmp resolver */
    return unbound;
}

static void emit_resolver(char *at, const char *slot, const char *callee)
{
    at = emit_target(EMIT(at, "\x5a\x48\x8d\x15"), callee); /* pop rdx; lea rdx, [callee] */
    at = emit_target(EMIT(at, "\x48\x89\x15"), slot);       /* mov [slot], rdx */
    (void)EMIT(at, "\xff\xe2\xcc");                         /* jmp rdx; int3 */
}

void *nf_calls_setup(enum nf_binding binding)
{
    uint64_t farthest = param_within("distance", NEAREST, BIT64(30)), seed = nf_layout_seed();
    char *caller = allocate(farthest + ALIGN);
    char *callee = caller + NEAREST + align_down(random_below(&seed, farthest - NEAREST), ALIGN);
    (void)EMIT(callee, "\xff\xc0\xc3\xcc"); /* inc eax; ret; int3 */
    emit_caller(caller, binding == NF_BIND_DIRECT ? callee : caller + STUB);
    emit_resolver(caller + RESOLVER, caller + SLOT, callee);
    char *unbound = emit_stub(caller + STUB, caller + SLOT, caller + RESOLVER);
    *(char **)(caller + SLOT) = binding == NF_BIND_LAZILY ? unbound : callee;
    return caller;
}

uint64_t nf_calls_run(void *state)
{
    return ((uint64_t (*)(void))state)();
}
