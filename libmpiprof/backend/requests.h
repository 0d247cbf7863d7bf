/* The requests that the program holds, from the call that makes one to the call that ends it.
 * Any thread may end a request. Each operation takes constant time. */
#ifndef MPIPROF_BACKEND_REQUESTS_H
#define MPIPROF_BACKEND_REQUESTS_H

#include "libmpiprof/backend/transfer.h"

/* Polls are all timed while a transfer of this size is under way. */
enum { LARGE_TRANSFER_BYTES = 64 * 1024 };

struct pending {
    struct transfer transfer;
    uint64_t site_key; /* of the call that posted or last started it */
    bool persistent;
    bool active;
};

/* MPI frees a handle inside the call that ends it, and another thread may be given the same handle
 * before that call returns to us. So a wrapper notes the epoch before its call, and afterwards
 * sees only the request that had the handle then. */
extern _Atomic uint64_t request_epoch __attribute__((visibility("hidden")));

ALWAYS_INLINE uint64_t requests_epoch(void)
{
    return atomic_load_explicit(&request_epoch, memory_order_acquire);
}

/* Call before any request is added. With false, no lock is taken. */
void requests_open(bool threads_may_overlap);

/* Takes locks from now on. No other thread may be in MPI, unless they already were taken. */
void requests_expect_overlap(void);

void requests_add(uint64_t key, const struct pending *pending);

/* Each of these copies the request as it was into *was, or returns false if there is none. */
bool requests_peek(uint64_t key, uint64_t epoch, struct pending *was);
bool requests_start(uint64_t key, uint64_t site_key, struct pending *was);
/* Makes it inactive, and with `freed` forgets it. */
bool requests_end(uint64_t key, uint64_t epoch, bool freed, struct pending *was);

/* The end of every rule: counts a transfer, or for a persistent request saves it for each start,
 * and follows the call's request if it has one. */
ALWAYS_INLINE void transfer_post(const struct call *call, const struct transfer *transfer)
{
    if (!call->persistent)
        transfer_count(call, transfer, call->ticks);
    if (call->request && !abi_request_is_shared(*call->request))
        requests_add(HANDLE_KEY(*call->request),
                     &(struct pending){*transfer, call->site_key, call->persistent,
                                       .active = !call->persistent});
}

/* Counts the bytes that an active request's status shows, at the site that posted it. */
void pending_arrived(struct thread *thread, const struct pending *pending,
                     const MPI_Status *status);

#endif
