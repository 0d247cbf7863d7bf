/* Records the calls that were long enough to have waited, by site, partner and size. The report
 * tells their waiting from their transfer. A short call costs one comparison. */
#ifndef MPIPROF_BACKEND_WAITS_H
#define MPIPROF_BACKEND_WAITS_H

#include "libmpiprof/backend/transfer.h"

/* Of one thread. Further ones name no partner. */
enum { MOST_WAIT_RECORDS = 1024 };

/* What a call could have waited for. */
struct meeting {
    enum wait_role role;
    int world_peer; /* or the first rank of a collective's communicator; negative if unknown */
    int ranks;      /* in a collective; 0 if unknown */
    uint64_t bytes;
};

/* A site's first call passes, so that every rank that takes part is known. */
ALWAYS_INLINE bool call_may_have_waited(const struct call *call)
{
    return call->timed && UNLIKELY(call->ticks >= call->site->long_call_ticks);
}

ALWAYS_INLINE struct meeting meeting_of(const struct transfer *transfer)
{
    bool sized = transfer->role == WAITS_FOR_ALL && transfer->channel;
    /* An exchange knows only where it sends, and waits for what it receives. */
    bool exchanges = transfer->role == WAITS_TO_EXCHANGE;
    return (struct meeting){
        .role = exchanges ? WAITS_TO_RECEIVE : (enum wait_role)transfer->role,
        .world_peer = exchanges ? NO_WORLD_RANK : transfer->world_peer,
        .ranks = sized ? (int)transfer->channel->size : 0,
        .bytes = max_u64(transfer->bytes[SENT], transfer->bytes[RECEIVED]),
    };
}

/* A call that has ended these meetings. It is taken to have waited for its receives if it had any,
 * and for each alike. */
void waits_note(const struct call *call, const struct meeting *meetings, int count);

/* A timed poll that found nothing. */
void waits_note_miss(const struct call *call, struct meeting meeting);

#endif
