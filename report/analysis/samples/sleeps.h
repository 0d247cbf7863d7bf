/* The lines where threads were blocked. Their times are estimates that add up to the exact total.
 */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_SLEEPS_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_SLEEPS_H

#include "report/analysis/samples/code.h"
#include "report/analysis/spread.h"

struct blocked_thread {
    int64_t rank;
    int64_t thread;
    wide_int time_ns;
};

struct blocked_stack {
    int64_t rank;
    const struct call_path *path;
    wide_int time_ns;
};

struct blocked_site {
    const struct code_line *line; /* the program's own; NULL for time with no place */
    const char *reason;           /* "sleep", "lock", "child", ...; NULL if unknown */
    wide_int time_ns;
    struct spread over_ranks;
    struct blocked_thread *threads; /* by rank and thread */
    size_t thread_count;
    struct blocked_stack *stacks; /* for callers.h */
    size_t stack_count;
};

/* Longest first. */
struct blocked_sites {
    struct blocked_site **items;
    size_t count;
};

struct blocked_sites blocked_sites_list(const struct code *code, struct arena *arena);

/* Its time on one rank or thread. Either may be UNKNOWN, for all. */
wide_int blocked_site_ns(const struct blocked_site *site, int64_t rank, int64_t thread);

/* Of the sites with a place and that of stops, the one where those threads slept longest. NULL if
 * there is none. */
const struct blocked_site *blocked_main_site(const struct blocked_sites *sites, int64_t rank,
                                             int64_t thread);

/* "lock or condition" for "lock". "" for NULL. */
const char *blocked_reason_words(const char *reason);

#endif
