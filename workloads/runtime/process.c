/* A round has one thread and never exits, so musl's locks and exit handlers have nothing to do. */
#include "workloads/runtime/runtime.h"

static int nothing(void)
{
    return 0;
}

#define NEEDLESS(name) REPLACEABLE int name(void) __attribute__((alias("nothing")))

NEEDLESS(__lock);
NEEDLESS(__unlock);
NEEDLESS(__lockfile);
NEEDLESS(__unlockfile);
NEEDLESS(atexit);
NEEDLESS(__cxa_atexit);

REPLACEABLE void *__dso_handle;
