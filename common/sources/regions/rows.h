/* The rows of the regions that a program names through the user API or labels.
 *
 * A region is a path of nested names, and a thread is in at most one at a time. All figures are
 * exclusive: they leave out the regions within. */
#ifndef MPIPROF_SOURCES_REGIONS_ROWS_H
#define MPIPROF_SOURCES_REGIONS_ROWS_H

#include "common/base/hash.h"
#include "common/profile/records.h"
#include "common/profile/schema.h"

enum { NAMED_REGION_DEPTH_LIMIT = 64 };

struct named_region_row {
    int64_t region; /* a 53-bit hash of the path, so the same on every rank */
    int64_t parent; /* unknown for an outermost one */
    const char *name;
};

/* A thread's visits to a region. Their time is in the thread state rows. An OpenMP worker serves
 * the region that its team's opener was in. */
struct named_region_thread_row {
    int64_t region;
    int64_t served; /* the part of the path that the thread did not begin itself; unknown if none */
    int64_t rank;
    int64_t thread;
    wide_int calls;
    wide_int before_init_ns; /* before MPI's init ended, and so in no thread state row */
    int64_t serial;          /* 1 if the main thread began it outside any parallel region */
    int64_t folded;          /* of OTHER_RANKS: how many of those ranks have this row */
};

/* The records of named regions. */

enum { NO_NAMED_REGION = 0, REGION_NAME_BYTES = 256 };

/* A worker is idle only between teams, when it serves no region. */
enum { REGION_STATE_COUNT = THREAD_IDLE };

/* A name that may be only a stale argument is tentative until an end with that name confirms it.
 * See tentative.h. */
enum path_certainty { PATH_CERTAIN, PATH_TENTATIVE, PATH_CONFIRMED };

static inline uint64_t named_path_id(uint64_t parent, uint64_t name_hash)
{
    enum { ID_BITS = 53 };
    return hash_add(parent, name_hash) >> (64 - ID_BITS) | 1;
}

struct named_path_record {
    uint64_t region;
    uint64_t parent;
    uint64_t certainty;
    char name[REGION_NAME_BYTES];
};

struct named_region_record {
    uint64_t region;
    uint64_t served;
    uint64_t calls;
    uint64_t open_visits;
    /* The innermost of those, begun while the profile was stopped or before a reset. They count as
     * calls once any of their time is profiled. */
    uint64_t uncounted_visits;
    uint64_t uncounted_since_ticks;
    /* Useful time can fall, and even below 0: the estimate for untimed calls is taken out of it. */
    int64_t ticks[REGION_STATE_COUNT];
    uint64_t before_init_ticks;
    uint64_t binned[4]; /* see timeline/items.h */
    uint64_t
        charged_ticks[REGION_STATE_COUNT]; /* while it is open: the ledger at the last charge */
    uint32_t run;                          /* the thread's, when this was last brought up */
    uint8_t is_open;
    uint8_t is_serial;
};

static inline uint64_t named_region_ticks(const struct named_region_record *record)
{
    uint64_t sum = 0;
    for (int state = 0; state < REGION_STATE_COUNT; state++)
        sum += state_is_off_cpu(state) ? 0 : (uint64_t)record->ticks[state];
    return (int64_t)sum < 0 ? 0 : sum;
}

/* Adds what the ledger has gained since the last charge. */
static inline void named_region_charge(struct named_region_record *record,
                                       const uint64_t ledger_ticks[REGION_STATE_COUNT])
{
#pragma GCC unroll 16
    for (int state = 0; state < REGION_STATE_COUNT; state++) {
        record->ticks[state] = (int64_t)((uint64_t)record->ticks[state] + ledger_ticks[state] -
                                         record->charged_ticks[state]);
        record->charged_ticks[state] = ledger_ticks[state];
    }
}

static inline void named_region_count_visits(struct named_region_record *record, uint64_t now_ticks)
{
    if (UNLIKELY(record->uncounted_visits) && now_ticks > record->uncounted_since_ticks) {
        record->calls += record->uncounted_visits;
        record->uncounted_visits = 0;
    }
}

COLD void named_region_begin_run(struct named_region_record *record,
                                 const struct thread_record *thread, uint32_t run);

/* Takes out what lies before the measured time, if that has begun anew. The record's owner does
 * this, and its reader, so that no other thread need write it. */
static inline void named_region_catch_up(struct named_region_record *record,
                                         const struct thread_record *thread)
{
    uint32_t run = __atomic_load_n(&thread->run, __ATOMIC_ACQUIRE);
    if (UNLIKELY(record->run != run))
        named_region_begin_run(record, thread, run);
}

#endif
