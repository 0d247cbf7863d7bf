/* The rows that describe a job's use of OpenMP. */
#ifndef MPIPROF_SOURCES_OPENMP_ROWS_H
#define MPIPROF_SOURCES_OPENMP_ROWS_H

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
    wide_int work_ns;    /* the part of time_ns that was useful work */
    wide_int wait_ns;    /* blocked at the construct, less the tasks that it ran meanwhile */
    wide_int closing_wait_ns; /* the part of wait_ns at the closing barrier */
    wide_int startup_ns;      /* of a region: from its opening to this thread's start in the body */
    wide_int shutdown_ns;     /* from the last thread's arrival at the closing barrier to the end */
    int64_t estimated;        /* 1 if the runtime did not show where the body ended */
    int64_t named_region;     /* the innermost; unknown outside any */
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

#endif
