/* The job as a whole, and each of its ranks. */
#ifndef MPIPROF_REPORT_ANALYSIS_JOB_H
#define MPIPROF_REPORT_ANALYSIS_JOB_H

#include "common/profile/rows/job_rows.h"
#include "report/analysis/spread.h"
#include "report/analysis/states.h"
#include "report/base/rank_list.h"

/* The time in each state, of one thread or of several. */
struct time_split {
    wide_int state_ns[TIME_STATE_COUNT];
    wide_int measured_ns;
    wide_int no_core_ns[TIME_STATE_COUNT]; /* of each, as in cpu_wait_row; not in named regions */
};

void time_split_add_state(struct time_split *sum, int state, wide_int ns);
void time_split_add(struct time_split *sum, const struct time_split *part);

/* In the profile of a stretch, the number of a row that sums a rank's threads other than 0. Its
 * `folded` says how many they are. */
#define OTHER_THREADS OTHER_RANKS

struct thread_summary {
    const struct thread_row *row;
    int64_t weight; /* how many threads it stands for: more than 1 only if folded */
    struct time_split time;
    /* Whether it enters the efficiency: it has a ledger, or works in place of the main thread. */
    bool counts;
};

/* One that the OpenMP runtime keeps for offloading. It adds to no count of threads. */
bool thread_is_helper(const struct thread_row *thread);

/* False for those, and for a thread that has used neither MPI, OpenMP nor the API, or that only
 * sleeps. */
bool thread_has_ledger(const struct thread_row *thread);

struct rank_summary {
    const struct rank_row *row;
    wide_int threads;
    wide_int working_threads; /* without the helpers that did little */
    struct time_split time;   /* unknown for a rank with no threads */
    const struct thread_summary *by_thread;
    size_t thread_count;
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
    /* Some ranks are known only from snapshots that are much older than the others' figures. All
     * ranks are then known up to `common_ns` of the run. */
    bool ages_differ;
    wide_int common_ns;
    int64_t hosts; /* unknown if any rank's host is */
    struct time_split time;
    bool time_overflows;       /* the profile's own sums stop at a limit */
    state_set measured_states; /* the others are 0 in a time_split, and unknown to its readers */
    /* Those with enough time for people to see them: in the whole job, and in any one rank. */
    state_set notable_states, notable_in_ranks;
    struct spread threads, working_threads;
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

/* With the time that was not profiled. */
wide_int rank_run_ns(const struct rank_row *rank);

/* Whether the rank's figures are from a snapshot that is so much older. */
bool rank_is_behind(const struct job_summary *job, const struct rank_row *rank);

/* False for a job that died, and for one that was still running. */
bool job_has_ended(const struct job_summary *job);

/* Of any part of the job. Unknown for a state that the job did not measure. */
wide_int job_state_ns(const struct job_summary *job, const struct time_split *time, int state);

#endif
