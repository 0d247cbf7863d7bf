/* The rows that describe a job's use of OpenMP. */
#ifndef MPIPROF_SOURCES_OPENMP_ROWS_H
#define MPIPROF_SOURCES_OPENMP_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"

/* One thread's share of one construct at one place, within one parallel region. */
struct construct_row {
    const char *kind; /* "parallel", "barrier", "task", ... */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t before_body; /* 1 if the place has no line of its own, and the next is the body's */
    int64_t in_region;   /* 1 inside a region: the innermost, whose place follows */
    const char *region_module;
    int64_t region_offset;
    int64_t before_init; /* 1 if it began before MPI's init ended, outside the measured time */
    wide_int count;      /* regions that this thread opened, tasks it created, or its entries */
    wide_int time_ns;    /* that it spent in the construct */
    wide_int work_ns; /* the part of time_ns in which the program was busy, I/O and offload too */
    wide_int wait_ns; /* blocked at the construct, less the tasks that it ran meanwhile */
    wide_int closing_wait_ns; /* the part of wait_ns at the closing barrier */
    wide_int startup_ns;      /* of a region: from its opening to this thread's start in the body */
    wide_int shutdown_ns;     /* from the last thread's arrival at the closing barrier to the end */
    int64_t estimated;        /* 1 if time_ns or work_ns is not all measured */
    int64_t named_region;     /* the innermost; unknown outside any */
    wide_int
        scheduling_ns; /* of a loop: the part of time_ns that samples found handing out chunks */
};

/* Where the threads of one rank spent their time in a parallel region, within the measured time.
 * The classes are exclusive, and sum to the threads' time in the region. */
struct region_row {
    const char *kind;
    const char *module;
    int64_t offset;
    int64_t rank;
    wide_int count;
    wide_int elapsed_ns; /* on the threads that opened it */
    int64_t least_threads;
    int64_t most_threads;
    wide_int work_ns;
    wide_int synchronisation_ns;
    wide_int imbalance_ns;
    wide_int limited_ns;
    wide_int management_ns;
    wide_int mpi_ns;
    wide_int io_ns; /* these two are parts of work_ns */
    wide_int offload_ns;
};

/* More about one rank's tasks from one place, whose count and time are in the construct rows. */
struct task_row {
    const char *kind;
    const char *module;
    int64_t offset;
    int64_t rank;
    wide_int runs; /* tasks whose body ran; the others were cancelled, or the job ended first */
    int64_t least_run_ns;
    int64_t most_run_ns;
    wide_int timed_creations;
    wide_int creation_ns;       /* of the timed ones */
    int64_t creation_estimated; /* 1 if that was sampled, or is an upper bound */
    wide_int undeferred;
    wide_int untied;
    wide_int detached;
    wide_int dependences;
};

/* An estimate of the waiting at a mutex while another thread held it from the holder's place. */
struct holder_row {
    const char *kind;
    const char *module;
    int64_t offset;
    const char *holder_module;
    int64_t holder_offset;
    wide_int wait_ns;
};

/* The classes of a thread's openmp_wait_ns, and its time in the outermost regions it opened. */
struct openmp_thread_row {
    int64_t rank;
    int64_t thread;
    wide_int synchronisation_ns;
    wide_int imbalance_ns;
    wide_int limited_ns;
    wide_int in_regions_ns;
};

/* The name in the sources table. A job that never tries to offload has none. */
#define OFFLOAD_SOURCE "offload"

/* One thread's share of a target construct, or of a device memory routine, at one place. The times
 * are the host's, and unknown where the runtime shows no end. */
struct target_row {
    const char *kind; /* "target", "enter_data", "copy", ... */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t named_region;
    int64_t line; /* of the directive, where the place may have another statement's */
    wide_int count;
    wide_int time_ns;
    wide_int wait_ns;        /* in THREAD_OFFLOAD: inside it, or later for its task */
    wide_int before_init_ns; /* a part of time_ns, but not of wait_ns */
    wide_int kernels;
    wide_int kernel_ns;
    wide_int copies;
    wide_int copy_ns;
    wide_int bytes_to_device; /* a copy between devices is in both */
    wide_int bytes_from_device;
    wide_int allocations;
    wide_int bytes_allocated;
};

/* The records in which a thread counts its use of OpenMP. */

/* Why a thread was blocked. The classes divide the ledger's THREAD_OPENMP_WAIT. */
enum wait_class { WAIT_SYNCHRONISATION, WAIT_IMBALANCE, WAIT_LIMITED, WAIT_CLASS_COUNT };

/* The states of the ledger that a region keeps apart. */
struct region_states {
    uint64_t io_ticks;
    uint64_t offload_ticks;
    uint64_t mpi_ticks;
};

ALWAYS_INLINE struct region_states region_states_of(const uint64_t ticks[THREAD_STATE_COUNT])
{
    return (struct region_states){ticks[THREAD_IO], ticks[THREAD_OFFLOAD], ticks[THREAD_MPI]};
}

struct region_counts {
    uint64_t startup_ticks;
    uint64_t shutdown_ticks;
    struct region_states states;
    uint64_t waited_ticks[WAIT_CLASS_COUNT];
    uint64_t elapsed_ticks;
    uint32_t least_threads; /* 0 until this thread has opened the region */
    uint32_t most_threads;
    struct timing shutdowns; /* these two choose the executions whose last arrival is timed */
    struct sampled_timing shutdown_sampled_timing;
    uint64_t shutdown_price_ticks;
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
    uint64_t quiet_entries;  /* in a row that were timed, and did not wait */
    /* These choose the holds to time while it has one user, or the waits of a doacross loop. */
    struct timing holds;
    struct sampled_timing hold_sampled_timing;
};

struct loop_counts {
    uint64_t scheduling_ticks;
    uint64_t owed_ticks; /* that samples stand for, and that the loop has yet to run for */
};

enum construct_family { FAMILY_PLAIN, FAMILY_REGION, FAMILY_TASK, FAMILY_LOOP };

/* One construct, inside one parallel region or outside any. */
struct construct_record {
    struct site_label label;
    struct place region;
    uint8_t family;
    /* Not bool, for which most bytes of a damaged file would be undefined. */
    uint8_t in_region;
    uint8_t before_init;
    uint8_t before_body;
    uint8_t estimated; /* for a task, its creation cost; otherwise its time and work */
    uint8_t lock_call; /* the OMPT tool's verdict on a lock's call; 0 until it has one */
    uint8_t tiny_task; /* its number among the thread's, from 1; see tiny_task.h */
    uint8_t runs_estimated;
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
        struct loop_counts as_loop;
    };
    uint64_t named_region;
    uint64_t count_at_stop; /* these two are put back when the profile starts again */
    struct task_counts task_at_stop;
    uint64_t binned[4]; /* see timeline/items.h */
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

struct target_counts {
    uint64_t count;
    uint64_t time_ticks;
    uint64_t wait_ticks;
    uint64_t before_init_ticks;
    uint64_t kernels;
    uint64_t kernel_ticks;
    uint64_t copies;
    uint64_t copy_ticks;
    uint64_t bytes_to_device;
    uint64_t bytes_from_device;
    uint64_t allocations;
    uint64_t bytes_allocated;
};

enum { UNTIMED_WHOLE = 1, UNTIMED_KERNELS = 2, UNTIMED_COPIES = 4 };

struct target_record {
    struct site_label label;
    uint64_t named_region;
    struct target_counts counts;
    uint64_t since_ticks; /* while it is open: up to when its time has been added */
    uint32_t line;        /* as in the row; or 0 */
    uint8_t has_sought_line;
    uint8_t is_open;
    uint8_t in_background; /* on a helper, so that the program does not wait inside it */
    uint8_t untimed;
};

static inline void target_add_open_time(struct target_record *record, uint64_t now_ticks)
{
    uint64_t ticks = record->is_open ? excess_u64(now_ticks, record->since_ticks) : 0;
    record->since_ticks += ticks;
    record->counts.time_ticks += ticks;
    record->counts.wait_ticks += record->in_background ? 0 : ticks;
}

struct openmp_totals {
    uint64_t waited_ticks[WAIT_CLASS_COUNT];
    uint64_t in_regions_ticks;
};

struct openmp_thread_record {
    struct openmp_totals totals;
    struct openmp_totals at_run_start;
    uint32_t order; /* of a worker, by the first team that it joined; 0 for other threads */
};

#endif
