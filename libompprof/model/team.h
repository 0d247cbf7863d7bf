/* What the threads of one execution of a parallel region share. A worker learns that the region
 * has ended only at its next one, so a team is not reused while a worker still points to it.
 *
 * A cache line that crosses between cores costs as much as all of a region's bookkeeping. So the
 * opener writes only to lines that it has fetched ahead, and a worker fetches its two at once. */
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
    const struct team *following; /* that the opener is likely to take next */
    uint32_t sections;            /* of a combined construct */
    uint8_t combined_kind;        /* or 0 */
    uint8_t kind;
    bool nested;
    bool is_in_named_region;
    bool times_arrivals; /* otherwise the opener estimates the last */
};

#define TEAM_RUNNING UINT64_MAX

/* On a line that the workers leave alone while the region runs, unless it times their arrivals. */
struct team_end {
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t ticks; /* TEAM_RUNNING until then */
    _Atomic uint64_t last_work_ticks; /* when a thread last reached the closing barrier */
};

enum { BATCH_TEAMS = 64 };

/* A batch has the ends right after the teams. */
ALWAYS_INLINE struct team_end *team_end_of(const struct team *team)
{
    return (struct team_end *)(team + BATCH_TEAMS);
}

ALWAYS_INLINE bool team_is_running(const struct team *team)
{
    return team_end_of(team)->ticks == TEAM_RUNNING;
}

ALWAYS_INLINE void team_note_work(const struct team *team, uint64_t ticks)
{
    atomic_store_explicit(&team_end_of(team)->last_work_ticks, ticks, memory_order_relaxed);
}

/* A running team, which is otherwise zeroed but for `following`. NULL when out of memory. */
struct team *team_take(struct recorder *self);

/* For the opener, once it has let the workers go: fetches the lines that it will write next. */
void team_prepare_following(const struct team *team);

/* The stack of the call that opened the region. Its workers' sampled stacks continue it. */
struct frame_record *team_opened_by(struct team *team);

/* The named region that the opener was in, if it was in one. */
const struct named_path **team_named_path(struct team *team);

#endif
