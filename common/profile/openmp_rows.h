/* The rows that describe a job's use of OpenMP. */
#ifndef MPIPROF_PROFILE_OPENMP_ROWS_H
#define MPIPROF_PROFILE_OPENMP_ROWS_H

#include "common/profile/schema.h"

/* One thread's share of one construct at one place. */
struct construct_row {
    const char *kind; /* "parallel", "barrier", "task", ... */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t count;   /* regions that this thread opened, tasks that it created, or its entries */
    int64_t time_ns; /* that it spent in the construct */
    int64_t work_ns; /* the part of time_ns that was useful work */
    int64_t wait_ns; /* blocked at the construct, less the tasks that it ran meanwhile */
};

extern const struct schema openmp_constructs_schema;

#endif
