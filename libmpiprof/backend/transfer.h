/* What one call moves, as its rule works it out. */
#ifndef MPIPROF_BACKEND_TRANSFER_H
#define MPIPROF_BACKEND_TRANSFER_H

#include "libmpiprof/backend/communicator.h"

/* A call that may move this much is always timed. */
enum { LARGE_TRANSFER_BYTES = 64 * 1024 };

/* A set of directions. */
enum { SENDING = 1 << SENT, RECEIVING = 1 << RECEIVED };

/* What a call could have waited for. */
struct wait_target {
    enum wait_role role;
    int world_peer; /* or the first rank of a collective's communicator; negative if unknown */
    int ranks;      /* in a collective; 0 if unknown */
    uint64_t bytes;
};

struct transfer {
    const struct traffic_key *traffic_key; /* NULL if there is none to charge */
    uint64_t bytes[DIRECTION_COUNT];
    int world_peer; /* as in struct wait_target; for an exchange, where its message goes */
    uint8_t role;
    uint8_t sized;   /* the directions that count as a message in the site's histogram */
    uint8_t awaited; /* the direction, if any, whose bytes are only a limit until a status comes */
    bool is_collective_io;
};

ALWAYS_INLINE struct transfer transfer_on(const struct traffic_key *traffic_key)
{
    return (struct transfer){.traffic_key = traffic_key, .world_peer = NO_WORLD_RANK};
}

/* A call that is not one message each way enters the histogram once, with its larger buffer. */
ALWAYS_INLINE uint8_t larger_direction(const struct transfer *transfer)
{
    return transfer->bytes[SENT] >= transfer->bytes[RECEIVED] ? SENDING : RECEIVING;
}

ALWAYS_INLINE const struct traffic_key *traffic_key_or_none(const struct communicator *communicator)
{
    return communicator ? communicator->traffic_key : NULL;
}

ALWAYS_INLINE uint64_t partner_of_rank(int world_rank)
{
    _Static_assert(PARTNER_FIRST_RANK + NO_WORLD_RANK == PARTNER_UNKNOWN, "they must correspond");
    return PARTNER_FIRST_RANK + (uint64_t)world_rank;
}

/* Whom its request will wait for. `partner` is all that the wrapper could tell. */
ALWAYS_INLINE uint64_t partner_of_transfer(const struct transfer *transfer, uint64_t partner)
{
    bool has_peer = partner == PARTNER_UNKNOWN && transfer->role != WAITS_FOR_ALL;
    return LIKELY(has_peer) ? partner_of_rank(transfer->world_peer) : partner;
}

ALWAYS_INLINE int size_bar(uint64_t bytes)
{
    const uint64_t last_bar_bytes = UINT64_C(1) << (SIZE_BARS - 2);
    if (UNLIKELY(bytes - 1 >= last_bar_bytes))
        return bytes ? SIZE_BARS - 1 : 0;
    return 64 - __builtin_clzll(bytes);
}

#endif
