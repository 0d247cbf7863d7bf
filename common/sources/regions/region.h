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

struct named_visit {
    uint64_t name_hash;
    struct named_region *outer;
    struct named_region *entered; /* NULL past a limit */
};

struct named_thread {
    struct named_region *current; /* or NULL */
    struct table regions;         /* by path and served path */
    struct table outside_mpi_sites;
    struct table steps; /* the region that a name leads to from another */
    struct named_visit *visits;
    size_t visit_count;
    size_t visit_capacity;
    uint64_t unkept_visits; /* that are open, past the most that are kept */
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

/* As of the ledger's last switch. `next` may be NULL, or the current one. */
void named_region_switch(struct thread *thread, struct named_region *next);

/* Drops the innermost visits, as of the ledger's last switch. The caller then switches. */
void named_visits_drop(struct thread *thread, size_t kept_count);

/* Ends all the thread's visits, and puts it in the region in which its team was opened, or in none.
 * As of the ledger's last switch. The caller takes care of named_region_hooks.after_switch. */
void named_region_serve(struct thread *thread, const struct named_path *path)
    CORE_SYMBOL(named_region_serve);

#endif
