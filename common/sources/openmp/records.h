/* The records in which a thread counts its use of OpenMP. rows.h explains the figures. */
#ifndef MPIPROF_SOURCES_OPENMP_RECORDS_H
#define MPIPROF_SOURCES_OPENMP_RECORDS_H

#include "common/profile/records.h"

/* Why a thread was blocked. The classes divide the ledger's THREAD_OPENMP_WAIT. */
enum wait_class { WAIT_SYNCHRONISATION, WAIT_IMBALANCE, WAIT_LIMITED, WAIT_CLASS_COUNT };

struct region_counts {
    uint64_t startup_ticks;
    uint64_t shutdown_ticks;
    uint64_t mpi_ticks;
    uint64_t waited_ticks[WAIT_CLASS_COUNT];
    uint64_t elapsed_ticks;
    uint32_t least_threads; /* 0 until this thread has opened the region */
    uint32_t most_threads;
};

struct task_counts {
    uint64_t runs;
    uint64_t least_run_ticks;
    uint64_t most_run_ticks;
    uint64_t timed_creations;
    uint64_t creation_ticks;
    uint64_t undeferred;
    uint64_t untied;
    uint64_t detached;
    uint64_t dependences;
    struct timing creations; /* these two choose the creations to time, where they can be */
    struct sampled_timing creation_sampled_timing;
};

struct mutex_counts {
    uint64_t unblamed_ticks; /* waiting that no holder is charged with yet */
    struct timing holds;     /* these two choose the holds to time, while it has one user */
    struct sampled_timing hold_sampled_timing;
};

enum construct_family { FAMILY_PLAIN, FAMILY_REGION, FAMILY_TASK };

/* One construct, inside one parallel region or outside any. */
struct construct_record {
    struct site_label label;
    struct place region;
    uint8_t family;
    /* Not bool, for which most bytes of a damaged file would be undefined. */
    uint8_t in_region;
    uint8_t before_init;
    uint8_t before_body;
    uint8_t estimated;    /* for a task, its creation cost; otherwise its time and work */
    uint8_t lock_call;    /* the OMPT tool's verdict on a lock's call; 0 until it has one */
    uint32_t open_frames; /* more than 1 in a recursion, whose time must count once */
    uint64_t count;
    uint64_t time_ticks;
    uint64_t work_ticks;
    uint64_t entry_wait_ticks;
    uint64_t closing_wait_ticks;
    union {
        struct region_counts as_region;
        struct task_counts as_task;
        struct mutex_counts as_mutex;
    };
    uint64_t named_region;
    uint64_t count_at_stop; /* these two are put back when the profile starts again */
    struct task_counts task_at_stop;
};

static inline void construct_keep_counts(struct construct_record *record)
{
    record->count_at_stop = record->count;
    record->task_at_stop = record->as_task;
}

static inline void construct_restore_counts(struct construct_record *record)
{
    record->count = record->count_at_stop;
    /* That covers a mutex's counts too. */
    if (record->family != FAMILY_REGION)
        record->as_task = record->task_at_stop;
}

struct holder_record {
    struct site_label waiter;
    struct place holder;
    uint64_t wait_ticks;
};

struct openmp_totals {
    uint64_t waited_ticks[WAIT_CLASS_COUNT];
    uint64_t in_regions_ticks;
};

struct openmp_thread_record {
    struct openmp_totals totals;
    struct openmp_totals at_run_start;
    uint32_t seat; /* orders the workers, by the first team that each joined; 0 for other threads */
};

#endif
