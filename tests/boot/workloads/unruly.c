/* Workloads that go wrong in every way that the kernel must survive. */
#include <noisefloor.h>

#define KERNEL_CODE  0xffffffff80200100
#define ALL_MEMORY   0xffff800000000000
#define MXCSR_NORMAL 0x1f80

#define UNRULY(function, title, body)                                                              \
    static uint64_t function(void *state)                                                          \
    {                                                                                              \
        (void)state;                                                                               \
        body;                                                                                      \
        return 0;                                                                                  \
    }                                                                                              \
    NF_WORKLOAD(.name = (title), .run = (function))

static void poke(uint64_t address)
{
    __asm__ volatile("movq $0, (%0)" : : "r"(address) : "memory");
}

UNRULY(bad_opcode, "crash-opcode", __asm__ volatile("ud2"));
UNRULY(write_low, "crash-low", poke(0x10));
UNRULY(write_code, "crash-code", poke(KERNEL_CODE));
UNRULY(write_memory, "crash-memory", poke(ALL_MEMORY + (32 << 20)));
UNRULY(jump_away, "crash-jump", __asm__ volatile("call *%0" : : "r"(UINT64_C(0x1234))));
UNRULY(recurse, "crash-recursion", __asm__ volatile("1: call 1b"));
UNRULY(wreck_stack, "crash-rsp", __asm__ volatile("movabs $0x1234567812345678, %rsp; ret"));
UNRULY(interrupt, "crash-interrupt", __asm__ volatile("int $0x81"));
UNRULY(spin, "hang-loop", __asm__ volatile("1: jmp 1b"));
UNRULY(spin_deaf, "deaf", __asm__ volatile("cli; 1: jmp 1b"));
UNRULY(halt, "hang-halt", __asm__ volatile("xor %esp, %esp; 1: hlt; jmp 1b"));

/* Leaves all it can behind for the next workload. */
static void spoil_state(void)
{
    uint32_t mxcsr = 0x6000;
    __asm__ volatile("ldmxcsr %0; fld1; fld1; std; wrfsbase %1; ud2" : : "m"(mxcsr), "r"(0ul));
}
UNRULY(spoil, "crash-state", spoil_state());

static uint64_t check_state(void *state)
{
    (void)state;
    if (__builtin_ia32_readeflags_u64() & 0x200) /* interrupts must be off */
        __builtin_trap();
    uint32_t mxcsr;
    uint16_t x87_status;
    __asm__ volatile("stmxcsr %0; fnstsw %1" : "=m"(mxcsr), "=m"(x87_status));
    if ((mxcsr & ~0x3f) != MXCSR_NORMAL || x87_status || (__builtin_ia32_readeflags_u64() & 0x400))
        nf_abort("left over: MXCSR %#x, x87 status %#x, or the direction flag", mxcsr, x87_status);
    __asm__ volatile("vpaddd %%ymm0, %%ymm0, %%ymm0; vzeroupper" : : : "xmm0");
    return 1;
}
NF_WORKLOAD(.name = "survivor", .run = check_state);

/* The halt bit of the TCO timer of QEMU's Q35. */
static uint64_t read_tco(void *state)
{
    (void)state;
    uint16_t control;
    __asm__ volatile("in %1, %0" : "=a"(control) : "d"((uint16_t)0x668));
    return control & 0x800;
}
NF_WORKLOAD(.name = "tco", .run = read_tco);

/* The 10th call of each round runs the NMI handler. */
static unsigned calls;
UNRULY(fake_nmi, "nmi", if (++calls == 10) __asm__ volatile("int $2"));

/* Tell the test, by the debug port, that they run. */
#define SIGNAL "mov $'W', %%al; out %%al, $0xe9;"
UNRULY(beacon, "beacon", __asm__ volatile(SIGNAL : : : "eax"));
UNRULY(wait_for_ever, "wait", __asm__ volatile(SIGNAL "1: jmp 1b" : : : "eax"));
/* The test answers in COM1's scratch register. */
#define AWAIT_ANSWER "out %%al, %%dx; 1: in %%dx, %%al; cmp $'N', %%al; jne 1b"
UNRULY(await_nmi, "await-nmi", __asm__ volatile(SIGNAL AWAIT_ANSWER : : "d"(0x3ff) : "eax"));
