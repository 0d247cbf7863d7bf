/* What one call moves, and how that is counted. */
#ifndef MPIPROF_BACKEND_TRANSFER_H
#define MPIPROF_BACKEND_TRANSFER_H

#include "libmpiprof/backend/call.h"
#include "libmpiprof/backend/communicator.h"
#include "libmpiprof/backend/datatype.h"

/* A set of directions. */
enum { SENDING = 1 << SENT, RECEIVING = 1 << RECEIVED };

struct transfer {
    const struct channel *channel; /* NULL if there is none to charge */
    uint64_t bytes[DIRECTION_COUNT];
    int world_peer; /* as in struct meeting; for an exchange, where its message goes */
    uint8_t role;
    uint8_t sized;   /* the directions that count as a message in the site's histogram */
    uint8_t awaited; /* the direction, if any, whose bytes are only a limit until a status comes */
};

ALWAYS_INLINE struct transfer transfer_on(const struct channel *channel)
{
    return (struct transfer){.channel = channel, .world_peer = NO_WORLD_RANK};
}

/* A call that is not one message each way enters the histogram once, with its larger buffer. */
ALWAYS_INLINE uint8_t larger_direction(const struct transfer *transfer)
{
    return transfer->bytes[SENT] >= transfer->bytes[RECEIVED] ? SENDING : RECEIVING;
}

ALWAYS_INLINE const struct channel *channel_or_none(const struct communicator *communicator)
{
    return communicator ? communicator->channel : NULL;
}

ALWAYS_INLINE int size_bar(uint64_t bytes)
{
    const uint64_t last_bar_bytes = UINT64_C(1) << (SIZE_BARS - 2);
    if (UNLIKELY(bytes - 1 >= last_bar_bytes))
        return bytes ? SIZE_BARS - 1 : 0;
    return 64 - __builtin_clzll(bytes);
}

/* Counts one direction of a transfer at a site. `traffic` may be NULL. */
ALWAYS_INLINE void count_bytes(struct mpi_site_record *site, struct traffic *traffic,
                               enum direction direction, uint64_t bytes, bool sized)
{
    site->bytes[direction] += bytes;
    if (sized)
        site->messages[size_bar(bytes)]++;
    if (traffic)
        traffic->bytes[direction] += bytes;
}

/* NULL when out of memory. */
ALWAYS_INLINE struct mpi_pair_record *pair_of(struct thread *thread, int world_peer)
{
    uint64_t key = (uint64_t)world_peer + 1;
    struct mpi_pair_record *pair = thread_find_record(thread, RECORD_MPI_PAIR, key);
    if (UNLIKELY(!pair) && (pair = thread_add_record(thread, RECORD_MPI_PAIR, key, sizeof *pair)))
        pair->world_rank = (uint64_t)world_peer;
    return pair;
}

ALWAYS_INLINE void pair_count_message(struct mpi_pair_record *pair, uint64_t bytes)
{
    pair->messages++;
    pair->bytes += bytes;
}

ALWAYS_INLINE void traffic_count_call(struct traffic *traffic, uint64_t ticks)
{
    traffic->calls++;
    traffic->ticks += ticks;
}

COLD void replay_complete(struct replay *replay, const struct call *call, struct transfer transfer);

/* Counts all that is known when a transfer starts, and charges `ticks` to its channel. */
ALWAYS_INLINE void transfer_count(const struct call *call, const struct transfer *transfer,
                                  uint64_t ticks)
{
    if (UNLIKELY(call->replay))
        replay_complete(call->replay, CALL_IN_BRIEF(call), *transfer);
    struct traffic *traffic = channel_traffic(call->thread, transfer->channel);
    if (traffic)
        traffic_count_call(traffic, ticks);
    if (transfer->awaited != SENDING)
        count_bytes(call->site, traffic, SENT, transfer->bytes[SENT], transfer->sized & SENDING);
    if (transfer->awaited != RECEIVING)
        count_bytes(call->site, traffic, RECEIVED, transfer->bytes[RECEIVED],
                    transfer->sized & RECEIVING);
    bool sends = transfer->role == WAITS_TO_SEND || transfer->role == WAITS_TO_EXCHANGE;
    if (!sends || transfer->world_peer == NO_WORLD_RANK)
        return;
    struct mpi_pair_record *pair = pair_of(call->thread, transfer->world_peer);
    if (pair)
        pair_count_message(pair, transfer->bytes[SENT]);
}

#endif
