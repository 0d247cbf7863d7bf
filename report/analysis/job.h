/* The job as a whole, and each of its ranks. */
#ifndef MPIPROF_REPORT_ANALYSIS_JOB_H
#define MPIPROF_REPORT_ANALYSIS_JOB_H

#include "common/profile/rows/job_rows.h"
#include "common/profile/thread_states.h"
#include "report/analysis/spread.h"

/* The time in each state, of one thread or of several. */
struct time_split {
    wide_int state_ns[TIME_STATE_COUNT];
    wide_int measured_ns;
};

void time_split_add_state(struct time_split *sum, int state, wide_int ns);
void time_split_add(struct time_split *sum, const struct time_split *part);

struct thread_summary {
    const struct thread_row *row;
    int64_t weight; /* how many threads it stands for: more than 1 only if folded */
    struct time_split time;
};

/* Threads that were only sampled have no timed states, and enter no efficiency or finding. */
bool thread_has_ledger(const struct thread_row *thread);

struct rank_summary {
    const struct rank_row *row;
    wide_int threads;
    struct time_split time; /* unknown for a rank with no threads */
    const struct thread_summary *by_thread;
    size_t thread_count;
};

struct rank_range {
    int64_t first, last;
};

/* The ranks whose commands start with the same word. */
struct program {
    const char *command; /* of the lowest of them; only its first word if that rank is folded */
    int64_t first_rank;
    wide_int ranks;
};

struct job_summary {
    const struct job_row *row;
    const char *command; /* the lowest rank's */
    wide_int wall_ns;    /* the longest rank's */
    wide_int run_ns;     /* the same, with the time that was not profiled */
    wide_int least_wall_ns;
    bool windows_differ; /* the ranks were profiled for times too different to compare */
    int64_t hosts;       /* unknown if any rank's host is */
    struct time_split time;
    bool time_overflows; /* the profile's own sums stop at a limit */
    struct spread threads;
    struct rank_summary *ranks; /* the last is OTHER_RANKS if any are folded */
    size_t rank_count;
    struct thread_summary *by_thread; /* one for each thread row */
    size_t thread_count;
    int64_t present_ranks; /* that it has data of, the folded ones included */
    int64_t folded_ranks;
    struct rank_range *missing; /* the ranks that have no row; unnamed if any are folded */
    size_t missing_count;
    struct program *programs; /* by first rank */
    size_t program_count;
};

void job_analyse(struct job_summary *job, const struct profile *profile, struct arena *arena);

#endif
