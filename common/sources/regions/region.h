/* One thread's records of named regions. The thread is in at most one at a time, and each switch
 * charges the one that it leaves.
 *
 * Every region has its own records of MPI sites and OpenMP constructs. A switch swaps the tables
 * that find those, so that calls and constructs pay nothing for regions. */
#ifndef MPIPROF_SOURCES_REGIONS_REGION_H
#define MPIPROF_SOURCES_REGIONS_REGION_H

#include "common/core/thread.h"
#include "common/sources/regions/path.h"

/* Never freed or moved. */
struct named_region {
    struct named_region_record *record;
    const struct named_path *path;
    const struct named_path *served; /* on an OpenMP worker: where its team was opened; or NULL */
    void *counters;                  /* the hooks' own; NULL at first */
    struct table mpi_sites;          /* while the thread is elsewhere */
};

enum { API_VISIT = 0, MOST_OPEN_LABELS = 256 };

struct named_visit {
    uint64_t key; /* by which a label's end finds it; or API_VISIT */
    uint64_t name_hash;
    struct named_region *outer;
    struct named_region *entered; /* NULL past a limit */
    uint64_t folded;              /* later visits of its key that are open, but not kept */
    bool has_ended;
};

struct foreign_ends;

struct named_thread {
    struct named_region *current; /* or NULL */
    struct table regions;         /* by path and served path */
    struct table outside_mpi_sites;
    struct table steps; /* the region that a name leads to from another */
    struct named_visit *visits;
    size_t visit_count;
    size_t visit_capacity;
    uint64_t unkept_visits; /* that are open, past the most that are kept */
    size_t label_count;     /* of the visits */
    _Atomic bool has_foreign_ends;
    struct foreign_ends *foreign_ends; /* see foreign_ends.h */
};

/* For the counters and the OpenMP tool. Each may be NULL. */
struct named_region_hooks {
    /* On the owner, around every switch. */
    void (*_Atomic before_switch)(struct thread *thread);
    void (*_Atomic after_switch)(void);
    /* The exclusive count so far in one of the calling thread's regions, or 0 for NULL. -1 if the
     * counter is not counted. */
    int64_t (*_Atomic count)(const struct named_region *region, const char *counter);
};
extern struct named_region_hooks named_region_hooks CORE_SYMBOL(named_region_hooks);

/* NULL until the thread has been in a named region. */
static inline struct named_thread *named_thread_of(const struct thread *thread)
{
    return SOURCE_DATA(thread, regions);
}

static inline struct named_region *named_region_current(const struct thread *thread)
{
    return named_thread_of(thread) ? named_thread_of(thread)->current : NULL;
}

/* All that follows is for the owner thread, and keeps errno. */

/* Gives the thread its struct named_thread, if it has none. False when out of memory. */
bool named_thread_open(struct thread *thread);

/* NULL when out of memory. */
struct named_region *named_region_of(struct thread *thread, const struct named_path *path,
                                     const struct named_path *served);

/* As of the time at which the ledger had these totals. `next` may be NULL, or the current one. */
void named_region_switch_at(struct thread *thread, struct named_region *next,
                            const uint64_t ledger_ticks[REGION_STATE_COUNT]);

/* As of the ledger's last switch. */
static inline void named_region_switch(struct thread *thread, struct named_region *next)
{
    named_region_switch_at(thread, next, thread->record->ledger.ticks);
}

/* Takes one open visit off a region's record, as of the ledger's last switch. Returns whether that
 * visit has been counted as a call. */
static inline bool named_region_leave(const struct thread *thread, struct named_region *region)
{
    struct named_region_record *record = region->record;
    named_region_catch_up(record, thread->record);
    named_region_count_visits(record, thread->record->ledger.since_ticks);
    record->open_visits--;
    if (LIKELY(!record->uncounted_visits))
        return true;
    record->uncounted_visits--;
    return false;
}

/* In a traced job, as the visits from `first` on end or move. As of the ledger's last switch. */
void named_visits_leave_trace(const struct thread *thread, const struct named_visit *first);

/* Ends all the thread's visits, and puts it in the region in which its team was opened, or in none.
 * As of the ledger's last switch. The caller takes care of named_region_hooks.after_switch. */
void named_region_serve(struct thread *thread, const struct named_path *path)
    CORE_SYMBOL(named_region_serve);

#endif
