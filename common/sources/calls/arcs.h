/* One thread's arcs from caller to callee. Nothing here calls malloc: the instrumented code may be
 * an allocator, or a signal handler. */
#ifndef MPIPROF_SOURCES_CALLS_ARCS_H
#define MPIPROF_SOURCES_CALLS_ARCS_H

#include "common/base/table.h"
#include "common/sources/calls/rows.h"

enum { ARC_BUCKETS = 4096 };

struct arc {
    uintptr_t callee;
    uintptr_t caller; /* 0 for a thread's outermost calls */
    struct arc *next_in_bucket;
    struct call_arc_record *record;
    struct arc *first_into_callee;
    struct arc *next_by_callee; /* links the arcs that are their own first_into_callee */
    size_t open_calls;          /* of the callee by any caller, kept in first_into_callee */
    uintptr_t step_bytes; /* from the caller's stack pointer to the callee's, when last checked */
};

/* A zeroed structure holds no arcs. */
struct arcs {
    struct arc *buckets[ARC_BUCKETS];
    struct arc *by_callee[ARC_BUCKETS];
    struct arc *spare;
    size_t spare_count;
    struct block *open_block;
};

ALWAYS_INLINE size_t arc_bucket(uintptr_t caller, uintptr_t callee)
{
    return table_hash(callee ^ caller << 16) % ARC_BUCKETS;
}

/* NULL if arcs_add() must supply it. */
ALWAYS_INLINE struct arc *arcs_find(const struct arcs *arcs, uintptr_t caller, uintptr_t callee)
{
    struct arc *arc = arcs->buckets[arc_bucket(caller, callee)];
    while (arc && (arc->callee != callee || arc->caller != caller))
        arc = arc->next_in_bucket;
    return arc;
}

/* `into_caller` is any arc whose callee is the caller. NULL when out of memory. Keeps errno. */
struct arc *arcs_add(struct arcs *arcs, const struct arc *into_caller, uintptr_t callee);

#endif
