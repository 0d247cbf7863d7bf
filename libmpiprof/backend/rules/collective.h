/* Collectives. A rank sends what the standard says it reads from its send buffer, and receives
 * what is written to its receive buffer. MPI_IN_PLACE counts as if there were two buffers. */
#ifndef MPIPROF_BACKEND_RULES_COLLECTIVE_H
#define MPIPROF_BACKEND_RULES_COLLECTIVE_H

#include "libmpiprof/backend/counting.h"

/* How a buffer is divided among peers. Describing it reads nothing. */
struct parts {
    enum { SAME_COUNT, INT_COUNTS, LARGE_COUNTS } shape;
    MPI_Count count;
    const void *counts;
    MPI_Datatype type;
    bool types_differ;
    const MPI_Datatype *types;
};

#define SHAPE_OF(array) (sizeof *(array) == sizeof(int) ? INT_COUNTS : LARGE_COUNTS)
#define EQUAL_PARTS(each, of) (&(struct parts){SAME_COUNT, .count = (each), .type = (of)})
#define VARIED_PARTS(each, of) (&(struct parts){SHAPE_OF(each), .counts = (each), .type = (of)})
#define MIXED_PARTS(each, of)                                                                      \
    (&(struct parts){SHAPE_OF(each), .counts = (each), .types_differ = true, .types = (of)})

/* `communicator` may be NULL. */
ALWAYS_INLINE struct transfer collective_on(const struct call *call,
                                            struct communicator *communicator)
{
    struct transfer transfer = transfer_on(traffic_key_or_none(communicator));
    transfer.role = WAITS_FOR_ALL;
    bool needs_peer = call->request || call_may_have_waited(call);
    if (needs_peer && communicator && !communicator->is_inter)
        transfer.world_peer = communicator_world_rank(communicator, 0);
    return transfer;
}

ALWAYS_INLINE void collective_post(const struct call *call, struct communicator *communicator,
                                   uint64_t sent, uint64_t received)
{
    struct transfer transfer = collective_on(call, communicator);
    transfer.bytes[SENT] = sent;
    transfer.bytes[RECEIVED] = received;
    transfer.sized = larger_direction(&transfer);
    transfer_post(call, &transfer);
}

/* The hottest rules are inline. */
ALWAYS_INLINE void rule_reduce_all(const struct call *call, MPI_Count count, MPI_Datatype type,
                                   MPI_Comm comm)
{
    uint64_t bytes = bytes_of(count, type);
    collective_post(call, communicator_of(comm), bytes, bytes);
}

/* What a rank does in a collective that has a root. */
struct role {
    bool is_root;
    bool is_member; /* it has a part of its own; an intercommunicator's root has none */
};

ALWAYS_INLINE struct role role_in(const struct communicator *communicator, int root)
{
    if (communicator->is_inter)
        return (struct role){root == MPI_ROOT, root != MPI_ROOT && root != MPI_PROC_NULL};
    return (struct role){root == communicator->rank, true};
}

/* A reduction's root also contributes a part, where a broadcast's root does not also receive. */
ALWAYS_INLINE void broadcast_or_reduce(const struct call *call, bool is_reduction, MPI_Count count,
                                       MPI_Datatype type, int root, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    struct role role = role_in(communicator, root);
    uint64_t bytes = role.is_root || role.is_member ? bytes_of(count, type) : 0;
    if (is_reduction)
        collective_post(call, communicator, role.is_member ? bytes : 0, role.is_root ? bytes : 0);
    else
        collective_post(call, communicator, role.is_root ? bytes : 0, role.is_root ? 0 : bytes);
}

ALWAYS_INLINE void rule_broadcast(const struct call *call, MPI_Count count, MPI_Datatype type,
                                  int root, MPI_Comm comm)
{
    broadcast_or_reduce(call, false, count, type, root, comm);
}

ALWAYS_INLINE void rule_reduce(const struct call *call, MPI_Count count, MPI_Datatype type,
                               int root, MPI_Comm comm)
{
    broadcast_or_reduce(call, true, count, type, root, comm);
}

void rule_scan_exclusive(const struct call *call, MPI_Count count, MPI_Datatype type,
                         MPI_Comm comm);
void rule_reduce_scatter(const struct call *call, const struct parts *results, MPI_Comm comm);

void rule_gather(const struct call *call, const void *send_buffer, const struct parts *sent,
                 const struct parts *received, int root, MPI_Comm comm);
void rule_scatter(const struct call *call, const struct parts *sent, const void *receive_buffer,
                  const struct parts *received, int root, MPI_Comm comm);
void rule_gather_all(const struct call *call, const void *send_buffer, const struct parts *sent,
                     const struct parts *received, MPI_Comm comm);
void rule_exchange(const struct call *call, const void *send_buffer, const struct parts *sent,
                   const struct parts *received, MPI_Comm comm);

/* The part for a neighbour beyond the edge of a grid is neither read nor written. */
void rule_neighbor_gather(const struct call *call, const struct parts *sent,
                          const struct parts *received, MPI_Comm comm);
void rule_neighbor_exchange(const struct call *call, const struct parts *sent,
                            const struct parts *received, MPI_Comm comm);

#endif
