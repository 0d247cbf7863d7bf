#include "libmpiprof/backend/rules/collective.h"

static MPI_Count count_of_part(const struct parts *parts, int index)
{
    if (parts->shape == SAME_COUNT)
        return parts->count;
    return parts->shape == INT_COUNTS ? ((const int *)parts->counts)[index]
                                      : ((const MPI_Count *)parts->counts)[index];
}

static uint64_t one_part(const struct parts *parts, int index)
{
    return bytes_of(count_of_part(parts, index),
                    parts->types_differ ? parts->types[index] : parts->type);
}

/* `absent` marks the parts to leave out, and may be NULL. */
static uint64_t all_parts(const struct parts *parts, int count, const bool *absent)
{
    if (parts->shape == SAME_COUNT && !absent)
        return bytes_of(parts->count * count, parts->type);
    uint64_t sum = 0;
    for (int index = 0; index < count; index++)
        if (!absent || !absent[index])
            sum += parts->types_differ ? one_part(parts, index)
                                       : (uint64_t)count_of_part(parts, index);
    return parts->types_differ ? sum : bytes_of((MPI_Count)sum, parts->type);
}

void rule_scan_exclusive(const struct call *call, MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    uint64_t bytes = bytes_of(count, type);
    if (communicator)
        collective_post(call, communicator, bytes, communicator->rank == 0 ? 0 : bytes);
}

/* Even in an intercommunicator, the counts are those of the caller's own group. */
void rule_reduce_scatter(const struct call *call, const struct parts *results, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (communicator)
        collective_post(call, communicator, all_parts(results, communicator->size, NULL),
                        one_part(results, communicator->rank));
}

/* A gather and a scatter mirror each other. */
static void gather_or_scatter(const struct call *call, enum direction of_members,
                              const void *own_buffer, const struct parts *own,
                              const struct parts *at_root, int root, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    struct role role = role_in(communicator, root);
    uint64_t own_bytes = 0;
    if (role.is_member)
        own_bytes = role.is_root && own_buffer == MPI_IN_PLACE
                        ? one_part(at_root, communicator->rank)
                        : one_part(own, 0);
    uint64_t root_bytes = role.is_root ? all_parts(at_root, communicator->peers, NULL) : 0;
    collective_post(call, communicator, of_members == SENT ? own_bytes : root_bytes,
                    of_members == SENT ? root_bytes : own_bytes);
}

void rule_gather(const struct call *call, const void *send_buffer, const struct parts *sent,
                 const struct parts *received, int root, MPI_Comm comm)
{
    gather_or_scatter(call, SENT, send_buffer, sent, received, root, comm);
}

void rule_scatter(const struct call *call, const struct parts *sent, const void *receive_buffer,
                  const struct parts *received, int root, MPI_Comm comm)
{
    gather_or_scatter(call, RECEIVED, receive_buffer, received, sent, root, comm);
}

void rule_gather_all(const struct call *call, const void *send_buffer, const struct parts *sent,
                     const struct parts *received, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (communicator)
        collective_post(call, communicator,
                        send_buffer == MPI_IN_PLACE ? one_part(received, communicator->rank)
                                                    : one_part(sent, 0),
                        all_parts(received, communicator->peers, NULL));
}

void rule_exchange(const struct call *call, const void *send_buffer, const struct parts *sent,
                   const struct parts *received, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    uint64_t bytes = all_parts(received, communicator->peers, NULL);
    collective_post(
        call, communicator,
        send_buffer == MPI_IN_PLACE ? bytes : all_parts(sent, communicator->peers, NULL), bytes);
}

static uint64_t neighbours_parts(const struct parts *parts, const struct neighbours *neighbours,
                                 enum direction direction)
{
    return all_parts(parts, neighbours->degree[direction],
                     neighbours_absent(neighbours, direction));
}

static bool sends_to_anyone(const struct neighbours *neighbours)
{
    for (int index = 0; index < neighbours->degree[SENT]; index++)
        if (!neighbours_absent(neighbours, SENT)[index])
            return true;
    return false;
}

static void among_neighbours(const struct call *call, bool one_part_for_all,
                             const struct parts *sent, const struct parts *received, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    const struct neighbours *neighbours =
        communicator ? communicator_neighbours(communicator) : NULL;
    if (!neighbours)
        return;
    uint64_t sent_bytes = 0;
    if (sends_to_anyone(neighbours))
        sent_bytes =
            one_part_for_all ? one_part(sent, 0) : neighbours_parts(sent, neighbours, SENT);
    collective_post(call, communicator, sent_bytes,
                    neighbours_parts(received, neighbours, RECEIVED));
}

void rule_neighbor_gather(const struct call *call, const struct parts *sent,
                          const struct parts *received, MPI_Comm comm)
{
    among_neighbours(call, true, sent, received, comm);
}

void rule_neighbor_exchange(const struct call *call, const struct parts *sent,
                            const struct parts *received, MPI_Comm comm)
{
    among_neighbours(call, false, sent, received, comm);
}
