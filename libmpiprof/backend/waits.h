/* Records the calls that were long enough to have waited, by site, partner and size. The report
 * tells their waiting from their transfer. A short call costs one comparison. */
#ifndef MPIPROF_BACKEND_WAITS_H
#define MPIPROF_BACKEND_WAITS_H

#include "libmpiprof/backend/call.h"

/* Of one thread. Further ones name no partner. */
enum { MOST_WAIT_RECORDS = 1024 };

/* True for a site's first call too, so that the report knows every rank that takes part. */
ALWAYS_INLINE bool call_may_have_waited(const struct call *call)
{
    return call->timed && UNLIKELY(call->ticks >= call->site->long_call_ticks);
}

ALWAYS_INLINE struct wait_target wait_target_of(const struct transfer *transfer)
{
    bool sized = transfer->role == WAITS_FOR_ALL && transfer->traffic_key;
    /* An exchange knows only where it sends, and waits for what it receives. */
    bool exchanges = transfer->role == WAITS_TO_EXCHANGE;
    return (struct wait_target){
        .role = exchanges ? WAITS_TO_RECEIVE : (enum wait_role)transfer->role,
        .world_peer = exchanges ? NO_WORLD_RANK : transfer->world_peer,
        .ranks = sized ? (int)transfer->traffic_key->size : 0,
        .bytes = max_u64(transfer->bytes[SENT], transfer->bytes[RECEIVED]),
    };
}

/* For a call that has finished waiting for these. Its time is shared equally among its receives, or
 * failing those its collectives, or else its sends. */
void waits_note(const struct call *call, const struct wait_target *targets, int count);

/* For the time of polls that found nothing. Returns the record that has it, or NULL. */
struct mpi_wait_record *waits_add_polls(const struct call *call, struct wait_target target,
                                        bool spun, uint64_t ticks);

#endif
