/* The job as a whole, and each of its ranks. */
#ifndef MPIPROF_REPORT_ANALYSIS_JOB_H
#define MPIPROF_REPORT_ANALYSIS_JOB_H

#include "common/profile/rows/job_rows.h"
#include "report/analysis/spread.h"

enum time_state {
    TIME_USEFUL,
    TIME_MPI,
    TIME_OPENMP_WAIT,
    TIME_OPENMP_OVERHEAD,
    TIME_IDLE,
    TIME_STATE_COUNT
};

/* The ledger of one thread, or the sum of several. */
struct time_split {
    int64_t state_ns[TIME_STATE_COUNT];
    int64_t measured_ns;
};

struct rank_summary {
    const struct rank_row *row;
    int64_t threads;
    struct time_split time; /* unknown for a rank with no threads */
};

struct rank_range {
    int64_t first, last;
};

/* The ranks whose commands start with the same word. */
struct program {
    const char *command; /* of the lowest of them; only its first word if that rank is folded */
    int64_t first_rank;
    int64_t ranks;
};

struct job_summary {
    const struct job_row *row;
    const char *command; /* the lowest rank's */
    int64_t wall_ns;     /* the longest rank's */
    int64_t run_ns;      /* the same, with the time that was not profiled */
    int64_t least_wall_ns;
    bool windows_differ; /* the ranks were profiled for times too different to compare */
    int64_t hosts;       /* unknown if any rank's host is */
    struct time_split time;
    struct spread threads;
    struct rank_summary *ranks; /* the last is OTHER_RANKS if any are folded */
    size_t rank_count;
    int64_t present_ranks; /* that it has data of, the folded ones included */
    int64_t folded_ranks;
    struct rank_range *missing; /* the ranks that have no row; unnamed if any are folded */
    size_t missing_count;
    struct program *programs; /* by first rank */
    size_t program_count;
};

/* Sums stop at 2^63 ns, which is 292 years of thread time. */
static inline bool job_time_overflows(const struct job_summary *job)
{
    return job->time.measured_ns == INT64_MAX;
}

struct time_split time_split_of(const struct thread_row *thread);

void job_analyse(struct job_summary *job, const struct profile *profile, struct arena *arena);

#endif
