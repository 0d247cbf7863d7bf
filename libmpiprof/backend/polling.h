/* Tells a loop that only polls from a program that polls between pieces of work. Such a loop is
 * waiting, so the time between its polls goes to MPI, whether it spins, yields or naps.
 *
 * A series is a thread's polls since the last that succeeded. It is judged at each timed poll, and
 * at its end, by the time that the thread has spent on a CPU outside MPI. */
#ifndef MPIPROF_BACKEND_POLLING_H
#define MPIPROF_BACKEND_POLLING_H

#include "libmpiprof/backend/waits.h"

/* A timed poll that found nothing, after note_failed_test() or note_failed_probe(). `traffic` may
 * be NULL. */
void polling_note_miss(const struct call *call, struct wait_target target,
                       const struct traffic_key *traffic);

COLD void polling_end_series(struct thread *thread, struct mpi_site_record *site);

/* A call has found what it was looking for. */
ALWAYS_INLINE void polling_ends(const struct call *call)
{
    if (UNLIKELY(call->thread->record->wait.polling_since_ticks))
        polling_end_series(call->thread, call->site);
}

#endif
