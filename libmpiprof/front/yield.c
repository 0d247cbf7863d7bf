#include "common/entry/next_definition.h"
#include "common/sources/mpi/between_polls.h"

#include <sched.h>

DEFINE_NEXT(sched_yield)

EXPORTED int sched_yield(void)
{
    struct wait_record *wait = wait_between_polls();
    if (wait)
        RETURN_TIMED_BETWEEN_POLLS(wait, next_sched_yield()());
    return next_sched_yield()();
}
