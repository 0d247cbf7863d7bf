/* Builds the profile of a job of 10 s, whose findings can be worked out on paper. Times are in
 * seconds. A place is a line of job.c, in a function named after it: "f12". */
#ifndef MPIPROF_TESTS_UNIT_REPORT_CONSTRUCTED_H
#define MPIPROF_TESTS_UNIT_REPORT_CONSTRUCTED_H

#include "tests/unit/report/example.h"

enum { MOST_RANKS = 8, MOST_THREADS = 4, ALL = -1 };

/* A test may change the rows until it asks for the analysis. */
extern struct constructed {
    struct profile profile;
    struct job_row job;
    struct rank_row ranks[MOST_RANKS];
    struct thread_row threads[MOST_RANKS][MOST_THREADS];
    wide_int state_ns[MOST_RANKS][MOST_THREADS][TIME_STATE_COUNT];
    int thread_count;
} built;

/* On one host of 64 CPUs, with every thread at work throughout. */
void build_job(int ranks, int threads);

/* Says that file I/O and time off the CPU were measured. */
void build_sources(void);

/* Takes the time from the thread's useful work. */
void build_state(int rank, int thread, enum thread_state state, double seconds);

/* A part of the thread's time in a state other than its own work. */
void build_no_core(int rank, int thread, enum thread_state state, double seconds);

/* Calls of a first thread on one file, which are named after their operation. */
void build_io(const char *operation, int line, int rank, int64_t count, double seconds);

void build_sleep(int line, int rank, int thread, double seconds);

/* A first thread's calls at a site, which took equally long unless the shortest is given. */
struct calls {
    const char *name;
    int line, rank;
    double seconds;
    int peer;             /* ALL for a collective of the whole job */
    int64_t bytes, count; /* of a call, and of calls: 8 and 10 unless given */
    const char *manner;   /* "blocked" unless given; "short" for calls with no wait row */
    double between_s;
    double shortest_s, usual_s; /* of one call of a power of two bytes, if the calls differ */
};
void build_calls(struct calls calls);

/* Sampled useful work, in the region if its line comes after that. `called_from` is a line, or 0.
 */
void build_work(int line, int called_from, int rank, int thread, double seconds);

/* One thread's time at a construct in the region of line REGION_LINE. */
enum { REGION_LINE = 50 };
void build_construct(const char *kind, int line, int thread, int64_t count, double work_s,
                     double wait_s);

/* The region, on rank 0, from the waits, I/O and offload so far. The workers are idle for the rest
 * of the run. */
void build_region(int64_t count, double elapsed_s, double management_s);

/* Lasts until the next build_job(). */
const struct analysis *built_analysis(void);

/* Whether a figure is within 1% of so many seconds. */
bool is_near(wide_int ns, double seconds);

struct expected {
    const char *kind;
    int line; /* or UNKNOWN */
    int64_t rank;
    double cost_s, gain_s;
    const char *words; /* in its text, or NULL */
};

/* Whether the job has just so many findings, and the one at `index` is as expected. Prints them all
 * if not. */
bool finds(size_t index, size_t count, struct expected expected);

#endif
