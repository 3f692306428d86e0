#include "host/linux/meter/controls.h"
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIFO_PRIORITY 1 /* above every ordinary task, and below Linux's interrupt threads */

/* Each control is a function that sets the state, if one is wanted, and then reads it. */

/* SSBD is on when the speculation is disabled. */
static struct nf_optional exchange_ssbd(struct nf_optional wanted)
{
    if (wanted.known)
        prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS,
              wanted.value == NF_ON ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0, 0);
    int state = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, 0, 0, 0);
    return (struct nf_optional){state > PR_SPEC_NOT_AFFECTED,
                                state & PR_SPEC_ENABLE ? NF_OFF : NF_ON};
}

/* The calls go to Linux directly, since musl's wrappers always fail. Neighbour threads do not
 * inherit the class, or they would starve every other CPU. */
static struct nf_optional exchange_sched(struct nf_optional wanted)
{
    bool fifo = wanted.value == NF_SCHED_FIFO;
    if (wanted.known)
        syscall(SYS_sched_setscheduler, 0, (fifo ? SCHED_FIFO : SCHED_OTHER) | SCHED_RESET_ON_FORK,
                &(int){fifo ? FIFO_PRIORITY : 0});
    long policy = syscall(SYS_sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;
    return (struct nf_optional){policy == SCHED_FIFO || policy == SCHED_OTHER,
                                policy == SCHED_FIFO ? NF_SCHED_FIFO : NF_SCHED_NORMAL};
}

static const struct {
    enum nf_control control;
    struct nf_optional (*exchange)(struct nf_optional wanted);
    const char *remedy;
} controls[] = {
    {NF_CONTROL_SSBD, exchange_ssbd,
     "boot it with spec_store_bypass_disable=prctl, on a CPU that has SSBD"},
    {NF_CONTROL_SCHED, exchange_sched, "run as root, or with `ulimit -r` at 1 or more"},
};

static struct nf_optional to_restore[ARRAY_LEN(controls)];

bool controls_include(enum nf_control control)
{
    for (size_t i = 0; i < ARRAY_LEN(controls); i++)
        if (controls[i].control == control)
            return true;
    return false;
}

bool controls_apply(const struct nf_settings *settings, struct nf_series *series,
                    struct nf_error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(controls); i++) {
        enum nf_control control = controls[i].control;
        uint32_t asked = settings->of[control];
        struct nf_optional found = controls[i].exchange((struct nf_optional){0}), got = found;
        if (asked && !(found.known && found.value == asked)) {
            to_restore[i] = found;
            got = controls[i].exchange(NF_KNOWN(asked));
        }
        if (asked && !(got.known && got.value == asked)) {
            controls_restore();
            return nf_fail(error, "%s=%s: Linux does not let this process choose; %s",
                           nf_control_key(control), nf_control_axis(control, asked).text,
                           controls[i].remedy);
        }
        if (series && found.known)
            nf_setting_report(series, control, NF_FOUND, found.value);
        if (series && got.known)
            nf_setting_report(series, control, NF_GOT, got.value);
    }
    return true;
}

void controls_restore(void)
{
    for (size_t i = 0; i < ARRAY_LEN(controls); i++) {
        controls[i].exchange(to_restore[i]);
        to_restore[i].known = false;
    }
}
