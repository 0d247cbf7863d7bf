/* Notes whom a call is about to wait for, so that a job that hangs or dies can be explained.
 * These run before MPI has checked the arguments, so they pass none of them to MPI. */
#ifndef MPIPROF_BACKEND_PARTNERS_H
#define MPIPROF_BACKEND_PARTNERS_H

#include "libmpiprof/backend/membership.h"
#include "libmpiprof/backend/polling.h"

/* NULL for a handle that no call has accepted yet. */
ALWAYS_INLINE struct communicator *communicator_if_known(MPI_Comm handle)
{
    struct communicator *cached = *communicator_slot(handle);
    return LIKELY(cached && cached->key == HANDLE_KEY(handle)) ? cached : membership_find(handle);
}

/* PARTNER_UNKNOWN for an ordinary one. */
ALWAYS_INLINE uint64_t partner_of_special_peer(int peer)
{
    if (LIKELY(peer >= 0))
        return PARTNER_UNKNOWN;
    if (peer == MPI_PROC_NULL)
        return PARTNER_NONE;
    return peer == MPI_ANY_SOURCE ? PARTNER_ANY : PARTNER_UNKNOWN;
}

ALWAYS_INLINE uint64_t partner_of_peer(MPI_Comm comm, int peer)
{
    struct communicator *communicator = communicator_if_known(comm);
    if (LIKELY(communicator && (unsigned)peer < (unsigned)communicator->peers))
        return partner_of_rank(communicator_world_rank(communicator, peer));
    return partner_of_special_peer(peer);
}

/* Also counts the collective. In a hang, the counts show which members have yet to begin it. */
ALWAYS_INLINE uint64_t partner_of_collective(MPI_Comm comm)
{
    struct communicator *communicator = communicator_if_known(comm);
    struct membership_record *membership = communicator ? communicator->membership : NULL;
    if (UNLIKELY(!membership || !membership->communicator))
        return PARTNER_UNKNOWN;
    membership->collectives++;
    return membership->communicator;
}

ALWAYS_INLINE struct wait_record *wait_begin(const struct call *call)
{
    struct wait_record *wait = &call->thread->record->wait;
    wait->site = (uintptr_t)call->site;
    wait->polling_since_ticks = 0;
    return wait;
}

ALWAYS_INLINE void await_partner(const struct call *call, uint64_t partner)
{
    struct wait_record *wait = wait_begin(call);
    wait->partners[0] = partner;
    wait->partner_count = partner != PARTNER_NONE;
}

ALWAYS_INLINE void await_partners(const struct call *call, uint64_t first, uint64_t second)
{
    struct wait_record *wait = wait_begin(call);
    wait->partners[0] = first;
    wait->partners[first != PARTNER_NONE] = second;
    wait->partner_count = (first != PARTNER_NONE) + (second != PARTNER_NONE);
}

/* `entry` is NULL for a request that is unknown. */
ALWAYS_INLINE uint64_t partner_of_entry(const struct request_entry *entry)
{
    if (UNLIKELY(!entry))
        return PARTNER_UNKNOWN;
    return LIKELY(entry->pending.active) ? entry->pending.partner : PARTNER_NONE;
}

ALWAYS_INLINE uint64_t partner_of_request(MPI_Request request)
{
    return request_is_followed(request) ? partner_of_entry(requests_find(HANDLE_KEY(request)))
                                        : PARTNER_NONE;
}

/* The requests of a wait, as they were looked up before it. */
struct awaited {
    int followed;
    struct request_entry *entries[MOST_PARTNERS];
};

/* `found` may be NULL, and must be for more than MOST_PARTNERS requests. */
ALWAYS_INLINE void await_requests(const struct call *call, int count, const MPI_Request *requests,
                                  struct awaited *found)
{
    struct wait_record *wait = wait_begin(call);
    size_t listed = 0;
    int index = 0, followed = 0;
    count = requests ? count : 0;
    for (; index < count && (found || listed < MOST_PARTNERS); index++) {
        struct request_entry *entry = NULL;
        if (request_is_followed(requests[index])) {
            entry = requests_find(HANDLE_KEY(requests[index]));
            uint64_t partner = partner_of_entry(entry);
            wait->partners[listed] = partner;
            listed += partner != PARTNER_NONE;
            followed++;
        }
        if (found)
            found->entries[index] = entry;
    }
    if (UNLIKELY(index < count))
        wait->partners[MOST_PARTNERS - 1] = PARTNER_UNKNOWN;
    wait->partner_count = listed;
    if (found)
        found->followed = followed;
}

/* For a timed poll that found nothing. Its partners join those of the failed polls just before it.
 */
void note_failed_poll(struct thread *thread, struct mpi_site_record *site, uint64_t start_ticks,
                      uint64_t partner);
void note_failed_test(const struct call *call, int count, const MPI_Request *requests);

/* Leaves a quick call in registers. */
ALWAYS_INLINE void note_failed_probe(const struct call *call, uint64_t partner)
{
    note_failed_poll(call->thread, call->site, call->start_ticks, partner);
}

ALWAYS_INLINE void note_probe(const struct call *call, bool found, MPI_Comm comm, int source)
{
    if (found)
        polling_ends(call);
    else if (UNLIKELY(call->timed))
        note_failed_probe(call, partner_of_peer(comm, source));
}

#endif
