/* What the rules need to know of a communicator. It is kept in an attribute, which MPI deletes
 * with the communicator, so a reused handle never finds old facts. */
#ifndef MPIPROF_BACKEND_COMMUNICATOR_H
#define MPIPROF_BACKEND_COMMUNICATOR_H

#include "libmpiprof/backend/abi.h"
#include "libmpiprof/backend/trace/traced.h"
#include "libmpiprof/backend/traffic.h"

#include <stdatomic.h>

enum { NO_WORLD_RANK = -1, COMMUNICATOR_CACHE_BITS = 10 };

/* The neighbours of a rank in a communicator's topology, in the order of its buffers. */
struct neighbours {
    int degree[DIRECTION_COUNT];
    bool absent[]; /* those that are MPI_PROC_NULL: the destinations, then the sources */
};

static inline const bool *neighbours_absent(const struct neighbours *neighbours,
                                            enum direction direction)
{
    return neighbours->absent + (direction == SENT ? 0 : neighbours->degree[SENT]);
}

struct communicator {
    _Atomic uint64_t key; /* of its handle; 0 once it is freed */
    const struct traffic_key *_Atomic traffic_key;
    int rank;
    int size;
    int peers; /* the size of the group that ranks in its calls refer to */
    bool is_inter;
    bool ranks_are_world_ranks;
    struct membership_record *membership; /* or NULL */

    /* The rest belongs to communicator.c. */
    MPI_Comm handle;
    uintptr_t created_at;
    atomic_int *_Atomic world_ranks; /* each plus 2; 0 until it is needed */
    struct neighbours *_Atomic neighbours;
    struct communicator *next_unused;

    struct traced_communicator traced;
};

/* Entries are never freed, only reused, so any thread may test the key of one at any time. */
extern struct communicator *_Atomic communicator_cache[1 << COMMUNICATOR_CACHE_BITS]
    __attribute__((visibility("hidden")));

/* `world` holds the processes whose ranks the profile uses, and must stay valid. */
void communicators_open(MPI_Group world);
MPI_Group communicators_world(void);

COLD struct communicator *communicator_look_up(MPI_Comm handle);
int communicator_translate(struct communicator *communicator, int peer);

ALWAYS_INLINE struct communicator *_Atomic *communicator_slot(MPI_Comm handle)
{
    return &communicator_cache[cache_index(HANDLE_KEY(handle), COMMUNICATOR_CACHE_BITS)];
}

/* Only for a handle that a call has just accepted. NULL when out of memory. */
ALWAYS_INLINE struct communicator *communicator_of(MPI_Comm handle)
{
    struct communicator *cached = *communicator_slot(handle);
    return LIKELY(cached && cached->key == HANDLE_KEY(handle)) ? cached
                                                               : communicator_look_up(handle);
}

/* NO_WORLD_RANK for a process of another job. */
ALWAYS_INLINE int communicator_world_rank(struct communicator *communicator, int peer)
{
    return communicator->ranks_are_world_ranks ? peer : communicator_translate(communicator, peer);
}

/* NULL when out of memory. */
const struct neighbours *communicator_neighbours(struct communicator *communicator);

/* For a communicator that a call has just made. `created_at` lies in that call, or is 0. NULL for
 * MPI_COMM_NULL, and when out of memory. */
struct communicator *communicator_add(MPI_Comm handle, uintptr_t created_at);

void communicator_renamed(MPI_Comm handle);

/* As MPI_COMM_NULL_COPY_FN, which in Open MPI would have to be linked. */
MPI_Comm_copy_attr_function decline_attribute_copy;

#endif
