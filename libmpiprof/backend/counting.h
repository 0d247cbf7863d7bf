/* Adds a transfer to the thread's records. Every wrapper counts bytes through these. */
#ifndef MPIPROF_BACKEND_COUNTING_H
#define MPIPROF_BACKEND_COUNTING_H

#include "libmpiprof/backend/datatype.h"
#include "libmpiprof/backend/waits.h"

/* Counts one direction of a transfer at a site. `traffic` may be NULL. */
ALWAYS_INLINE void count_bytes(struct mpi_site_record *site, struct traffic *traffic,
                               enum direction direction, uint64_t bytes, bool sized)
{
    site->bytes[direction] += bytes;
    if (sized)
        site->messages[size_bar(bytes)]++;
    if (LIKELY(traffic))
        traffic->bytes[direction] += bytes;
}

ALWAYS_INLINE void count_message(struct thread *thread, int world_peer, uint64_t bytes)
{
    uint64_t key = (uint64_t)world_peer + 1;
    struct mpi_pair_record *pair = thread_find_record(thread, RECORD_MPI_PAIR, key);
    if (UNLIKELY(!pair)) {
        pair = thread_add_record(thread, RECORD_MPI_PAIR, key, sizeof *pair);
        if (!pair)
            return;
        pair->world_rank = (uint64_t)world_peer;
    }
    pair->messages++;
    pair->bytes += bytes;
}

/* Counts all that is known when a transfer starts, and adds `ticks` to its traffic. */
ALWAYS_INLINE void transfer_count(const struct call *call, const struct transfer *transfer,
                                  uint64_t ticks)
{
    struct traffic *traffic = traffic_of(call->thread, transfer->traffic_key);
    if (LIKELY(traffic)) {
        traffic->calls++;
        traffic->ticks += ticks;
    }
    if (transfer->awaited != SENDING)
        count_bytes(call->site, traffic, SENT, transfer->bytes[SENT], transfer->sized & SENDING);
    if (transfer->awaited != RECEIVING)
        count_bytes(call->site, traffic, RECEIVED, transfer->bytes[RECEIVED],
                    transfer->sized & RECEIVING);
    bool sends = transfer->role == WAITS_TO_SEND || transfer->role == WAITS_TO_EXCHANGE;
    if (sends && LIKELY(transfer->world_peer != NO_WORLD_RANK))
        count_message(call->thread, transfer->world_peer, transfer->bytes[SENT]);
}

/* Follows the call's request if it has one, and otherwise notes a wait. */
ALWAYS_INLINE void transfer_follow(const struct call *call, const struct transfer *transfer)
{
    call_note_size(call, transfer->bytes[SENT] + transfer->bytes[RECEIVED]);
    if (!call->request && call_may_have_waited(call)) {
        struct wait_target target = wait_target_of(transfer);
        waits_note(CALL_COPY(call), &target, 1);
    }
    if (call->request && !abi_request_is_shared(*call->request))
        requests_add(HANDLE_KEY(*call->request),
                     &(struct pending){*transfer, call->site_key, call->persistent,
                                       .active = !call->persistent,
                                       .partner = partner_of_transfer(transfer, call->partner)});
}

/* The end of every rule: counts a transfer, or for a persistent request saves it for each start. */
ALWAYS_INLINE void transfer_post(const struct call *call, const struct transfer *transfer)
{
    if (!call->persistent)
        transfer_count(call, transfer, call->ticks);
    transfer_follow(call, transfer);
}

/* Open MPI 4 may show that a persistent receive was truncated only by its size. MPICH reports the
 * failure, and gives the next wait for that request an empty status. */
ALWAYS_INLINE bool is_whole_message(const MPI_Status *status, uint64_t bytes, uint64_t most_bytes)
{
    return LIKELY(!abi_status_cancelled(status)) && LIKELY(bytes <= most_bytes) &&
           LIKELY(status->MPI_SOURCE != MPI_ANY_SOURCE);
}

/* Adds `ticks` to the traffic of a request that has completed. If it was active, counts the bytes
 * that its status shows, at the site that posted it. `status` is NULL if it failed. */
ALWAYS_INLINE void pending_complete(struct thread *thread, const struct pending *pending,
                                    const MPI_Status *status, uint64_t ticks)
{
    const struct transfer *transfer = &pending->transfer;
    if (!status || !transfer->awaited || UNLIKELY(!pending->active)) {
        traffic_add_time(thread, transfer->traffic_key, ticks);
        return;
    }
    struct traffic *traffic = traffic_of(thread, transfer->traffic_key);
    if (LIKELY(traffic))
        traffic->ticks += ticks;
    uint64_t bytes = abi_status_bytes(status);
    enum direction direction = RECEIVED;
    /* MPI-IO sets a status's count and nothing else. */
    if (LIKELY(transfer->traffic_key) && UNLIKELY(transfer->traffic_key->kind == RECORD_MPI_FILE)) {
        direction = transfer->awaited == SENDING ? SENT : RECEIVED;
        bytes = min_u64(bytes, transfer->bytes[direction]);
    } else if (UNLIKELY(!is_whole_message(status, bytes, transfer->bytes[RECEIVED]))) {
        return;
    }
    struct mpi_site_record *site = call_site(thread, pending->site_key);
    if (LIKELY(site))
        count_bytes(site, traffic, direction, bytes, true);
}

ALWAYS_INLINE void pending_arrived(struct thread *thread, const struct pending *pending,
                                   const MPI_Status *status)
{
    pending_complete(thread, pending, status, 0);
}

#endif
