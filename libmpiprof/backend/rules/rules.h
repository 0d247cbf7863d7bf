/* The byte rules that table/functions.txt names. Each is applied only after its call succeeded,
 * and reads only the arguments that the MPI standard makes significant on this rank. */
#ifndef MPIPROF_BACKEND_RULES_H
#define MPIPROF_BACKEND_RULES_H

#include "libmpiprof/backend/membership.h"
#include "libmpiprof/backend/partners.h"
#include "libmpiprof/backend/rules/collective.h"
#include "libmpiprof/backend/rules/file_io.h"
#include "libmpiprof/backend/rules/one_sided.h"
#include "libmpiprof/backend/rules/point_to_point.h"

/* A collective that moves no bytes. */
ALWAYS_INLINE void rule_on(const struct call *call, MPI_Comm comm)
{
    struct transfer transfer = collective_on(call, communicator_of(comm));
    transfer_post(call, &transfer);
}

/* A collective whose communicator is not at hand. */
ALWAYS_INLINE void rule_together(const struct call *call)
{
    struct transfer transfer = collective_on(call, NULL);
    transfer_post(call, &transfer);
}

/* A request that moves nothing, and must not be taken for an earlier one with its handle. */
ALWAYS_INLINE void rule_unrelated(const struct call *call)
{
    struct transfer transfer = transfer_on(NULL);
    transfer_post(call, &transfer);
}

/* A poll whose partner is not at hand. */
ALWAYS_INLINE void rule_tested(const struct call *call, const int *found)
{
    if (*found) {
        polling_ends(call);
    } else if (UNLIKELY(call->timed)) {
        note_failed_probe(call, PARTNER_UNKNOWN);
        polling_note_miss(CALL_COPY(call),
                          (struct wait_target){WAITS_TO_RECEIVE, NO_WORLD_RANK, 0, 0}, NULL);
    }
}

/* Polls for it run the program's callbacks, so they are timed as those for a large transfer are. */
ALWAYS_INLINE void rule_generalized(const struct call *call)
{
    struct pending pending = {transfer_on(NULL), call->site_key, .active = true,
                              .partner = call->partner};
    pending.transfer.bytes[SENT] = LARGE_TRANSFER_BYTES;
    requests_add(HANDLE_KEY(*call->request), &pending);
}

ALWAYS_INLINE void rule_created(const struct call *call, const MPI_Comm *comm)
{
    membership_begin(communicator_add(*comm, site_key_address(call->site_key) - 1));
    rule_together(call);
}

ALWAYS_INLINE void rule_renamed(const struct call *call, MPI_Comm comm)
{
    (void)call;
    communicator_renamed(comm);
}

#endif
