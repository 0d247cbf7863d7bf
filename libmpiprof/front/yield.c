/* A loop that yields between its polls still only polls, so the time in such a yield is noted. */
#include "common/core/thread.h"
#include "common/entry/next_definition.h"
#include "common/sources/mpi/source.h"

#include <sched.h>

DEFINE_NEXT(sched_yield)

NOT_INLINE static int yield_between_polls(struct wait_record *wait)
{
    uint64_t start_ticks = clock_ticks();
    int result = next_sched_yield()();
    wait->yielded_ticks += excess_u64(clock_ticks(), start_ticks);
    return result;
}

EXPORTED int sched_yield(void)
{
    struct thread_record *thread = this_thread ? this_thread->record : NULL;
    if (thread && thread->wait.polling_since_ticks && thread->ledger.state == THREAD_USEFUL &&
        !mpi_wrapper_frame())
        return yield_between_polls(&thread->wait);
    return next_sched_yield()();
}
