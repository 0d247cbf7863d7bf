/* What the threads of one execution of a parallel region share. A worker learns that the region
 * has ended only at its next one, so a team is not reused while a worker still points to it. */
#ifndef MPIPROF_OMPPROF_MODEL_TEAM_H
#define MPIPROF_OMPPROF_MODEL_TEAM_H

#include "common/sources/samples/rows.h"
#include "libompprof/model/recorder.h"

/* One cache line, which is all that a worker fetches. */
struct team {
    /* For libgomp, which is given the team in place of the body's argument, and may read the first
     * word of that. */
    alignas(CACHE_LINE_BYTES) void *first_word;
    union {
        void *argument;
        const void *runtime_address; /* for OMPT: the region's address as the runtime gave it */
    };

    const void *address;
    const void *outer_address; /* of the enclosing region */
    uint64_t begin_ticks;
    _Atomic uint64_t last_work_ticks; /* when a thread last reached the closing barrier */
    _Atomic uint64_t end_ticks;       /* TEAM_RUNNING until then */
    uint32_t sections;                /* of a combined construct */
    uint8_t combined_kind;            /* or 0 */
    uint8_t kind;
    bool nested;
    bool is_in_named_region;
};

#define TEAM_RUNNING UINT64_MAX

/* A team that no thread uses, for the caller to fill in. NULL when out of memory. */
struct team *team_take(struct recorder *self);

/* The stack of the call that opened the region. Its workers' sampled stacks continue it. */
struct frame_record *team_opened_by(struct team *team);

/* The named region that the opener was in, if it was in one. */
const struct named_path **team_named_path(struct team *team);

#endif
