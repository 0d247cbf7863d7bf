/* Divides threads' time into useful work and the classes of overhead, for each parallel region and
 * for the program. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_OVERHEADS_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_OVERHEADS_H

#include "common/sources/openmp/rows.h"
#include "report/analysis/job.h"

enum time_class {
    CLASS_WORK,
    CLASS_SYNCHRONISATION,
    CLASS_IMBALANCE,
    CLASS_LIMITED,
    CLASS_MANAGEMENT,
    CLASS_MPI,
    CLASS_COUNT
};

struct time_classes {
    wide_int class_ns[CLASS_COUNT];
    wide_int total_ns;
};

struct region_summary {
    const struct group_key *key;
    struct region_row sum;
    struct time_classes time;
};

struct overhead_analysis {
    bool measured;                  /* false if no thread used OpenMP; nothing else is set then */
    struct time_classes program;    /* its limited parallelism includes workers' idle time */
    wide_int wall_ns;               /* summed over ranks, and above 0 */
    wide_int in_regions_ns;         /* the part of that inside parallel regions */
    struct region_summary *regions; /* the most time lost first */
    size_t region_count;
};

struct overhead_analysis overheads_analyse(const struct profile *profile,
                                           const struct job_summary *job, struct arena *arena);

#endif
