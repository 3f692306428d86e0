#include "host/linux/meter/controls.h"
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIFO_PRIORITY 1 /* above every ordinary task, and below Linux's interrupt threads */

static struct {
    bool ssbd_changed, sched_changed;
    enum nf_switch ssbd;
    int policy, priority;
} found;

static const char *const switch_names[] = {[NF_ON] = "on", [NF_OFF] = "off"};

/* SSBD is on when the speculation is disabled. NF_AS_FOUND if Linux does not know. */
static enum nf_switch ssbd(void)
{
    int state = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, 0, 0, 0);
    if (state <= PR_SPEC_NOT_AFFECTED)
        return NF_AS_FOUND;
    return state & PR_SPEC_ENABLE ? NF_OFF : NF_ON;
}

static void set_ssbd(enum nf_switch state)
{
    unsigned long speculation = state == NF_ON ? PR_SPEC_DISABLE : PR_SPEC_ENABLE;
    prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, speculation, 0, 0);
}

static bool apply_ssbd(enum nf_switch asked, struct nf_error *error)
{
    if (asked == NF_AS_FOUND || asked == found.ssbd)
        return true;
    set_ssbd(asked);
    found.ssbd_changed = ssbd() == asked;
    return found.ssbd_changed ||
           nf_fail(error,
                   "ssbd=%s: Linux does not let this process choose; boot it with "
                   "spec_store_bypass_disable=prctl, on a CPU that has SSBD",
                   switch_names[asked]);
}

/* These go to Linux directly: musl's wrappers always fail. */
static int policy(void)
{
    return (int)syscall(SYS_sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;
}

static bool set_policy(int new_policy, int priority)
{
    return syscall(SYS_sched_setscheduler, 0, new_policy, &priority) == 0;
}

static const char *policy_name(int which)
{
    if (which == SCHED_RR)
        return "round-robin";
    return which == SCHED_FIFO ? "fifo" : "normal";
}

/* Neighbour threads do not inherit it, or they would starve every other CPU. */
static bool apply_sched(enum nf_sched asked, struct nf_error *error)
{
    if (asked != NF_SCHED_FIFO || found.policy == SCHED_FIFO)
        return true;
    syscall(SYS_sched_getparam, 0, &found.priority);
    found.sched_changed = set_policy(SCHED_FIFO | SCHED_RESET_ON_FORK, FIFO_PRIORITY);
    return found.sched_changed ||
           nf_fail(error, "sched=fifo: %s; run as root, or with `ulimit -r` at 1 or more",
                   strerror(errno));
}

static const char *needs_ring_0(const struct nf_settings *settings)
{
    if (settings->prefetch != NF_AS_FOUND)
        return "prefetch";
    if (settings->c1e != NF_AS_FOUND)
        return "c1e";
    return settings->uncore_khz ? "uncore" : NULL;
}

bool controls_apply(const struct nf_settings *settings, struct nf_facts *facts,
                    struct nf_error *error)
{
    const char *privileged = needs_ring_0(settings);
    if (privileged)
        return nf_fail(error, "%s: a Linux process cannot set this for itself; boot the image",
                       privileged);
    found.ssbd = ssbd();
    found.policy = policy();
    if (!apply_ssbd(settings->ssbd, error) || !apply_sched(settings->sched, error)) {
        controls_restore();
        return false;
    }
    if (facts && found.ssbd != NF_AS_FOUND) {
        nf_fact_set(facts, "found-ssbd", "%s", switch_names[found.ssbd]);
        nf_fact_set(facts, "got-ssbd", "%s", switch_names[ssbd()]);
    }
    if (facts && policy() != SCHED_OTHER) {
        nf_fact_set(facts, "found-sched", "%s", policy_name(found.policy));
        nf_fact_set(facts, "got-sched", "%s", policy_name(policy()));
    }
    return true;
}

void controls_restore(void)
{
    if (found.ssbd_changed)
        set_ssbd(found.ssbd);
    if (found.sched_changed) /* clearing the flag would need privileges */
        set_policy(found.policy | SCHED_RESET_ON_FORK, found.priority);
    found.ssbd_changed = found.sched_changed = false;
}
