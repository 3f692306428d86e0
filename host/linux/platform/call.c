/* Calls into a bundle, and turns its faults and hangs into a return. */
#include "host/linux/platform/call.h"
#include "arch/exception.h"
#include <asm/prctl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>

#define RFLAGS_TRAP            BIT64(8)
#define RFLAGS_ALIGNMENT_CHECK BIT64(18)

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGALRM};

static uint64_t limit_ms, own_tls;
static volatile sig_atomic_t inside;
static volatile struct {
    uint64_t signal_number, from_hardware, vector, error_code, ip, address;
} caught;

void call_set_timeout(uint64_t timeout_ms)
{
    limit_ms = timeout_ms;
}

static uint64_t current_tls(void)
{
    uint64_t tls = 0;
    raw_syscall(SYS_arch_prctl, ARCH_GET_FS, (long)&tls, 0, 0);
    return tls;
}

/* The stack protector's canary is read through FS too. */
__attribute__((no_stack_protector)) uint64_t call_borrow_libc(void)
{
    uint64_t tls = current_tls();
    if (inside)
        raw_syscall(SYS_arch_prctl, ARCH_SET_FS, (long)own_tls, 0, 0);
    return tls;
}

__attribute__((no_stack_protector)) void call_return_libc(uint64_t borrowed)
{
    raw_syscall(SYS_arch_prctl, ARCH_SET_FS, (long)borrowed, 0, 0);
}

/* Time spent stopped by Ctrl-Z is not a hang. SIGCONT is blocked, so it is still pending. */
__attribute__((no_stack_protector)) static bool was_suspended(void)
{
    static const uint64_t continued = BIT64(SIGCONT - 1);
    static const struct timespec at_once;
    return raw_syscall(SYS_rt_sigtimedwait, (long)&continued, 0, (long)&at_once,
                       sizeof continued) == SIGCONT;
}

__attribute__((no_stack_protector)) static void on_signal(int signal_number, siginfo_t *info,
                                                          void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (signal_number == SIGALRM && (!inside || was_suspended()))
        return;
    inside = false;
    caught.signal_number = signal_number;
    caught.from_hardware = info->si_code > 0 && signal_number != SIGSYS;
    caught.vector = registers[REG_TRAPNO];
    caught.error_code = registers[REG_ERR];
    caught.ip = registers[REG_RIP];
    caught.address = (uint64_t)info->si_addr;
    registers[REG_RIP] = (greg_t)call_abandon;
    registers[REG_EFL] &= ~(greg_t)(RFLAGS_TRAP | RFLAGS_ALIGNMENT_CHECK);
}

static void catch_faults(void)
{
    /* The workload's RSP may point anywhere. A signal frame with AMX state takes 11 KB. */
    static char handler_stack[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);

    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < ARRAY_LEN(fault_signals); i++)
        sigaction(fault_signals[i], &action, NULL);

    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCONT);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

/* From here on a fault is our own, and ends the process. */
static void release_faults(void)
{
    for (size_t i = 0; i < ARRAY_LEN(fault_signals); i++)
        signal(fault_signals[i], SIG_DFL);
}

/* By the wall clock: a timer on CPU time would keep the tick running on a nohz_full CPU. */
static void set_alarm(uint64_t ms)
{
    struct timeval period = {ms / 1000, ms % 1000 * 1000};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void describe_fault(struct nf_fault *fault)
{
    *fault = (struct nf_fault){.status = NF_CRASHED, .ip = caught.ip};
    if (caught.signal_number == SIGALRM) {
        fault->status = NF_TIMEOUT;
        nf_format(fault->what, sizeof fault->what, "still running");
    } else if (caught.from_hardware) {
        exception_describe(fault, caught.vector, caught.error_code, caught.address);
    } else {
        nf_format(fault->what, sizeof fault->what, "%s", strsignal(caught.signal_number));
    }
}

bool platform_call(void (*function)(void *arg), void *arg, uint64_t stack_top, uint64_t tls,
                   struct nf_fault *fault)
{
    own_tls = current_tls();
    catch_faults();
    set_alarm(limit_ms);
    inside = true;
    bool returned = call_on_stack(function, arg, stack_top, tls, own_tls);
    inside = false;
    set_alarm(0);
    release_faults();
    if (!returned)
        describe_fault(fault);
    return returned;
}
