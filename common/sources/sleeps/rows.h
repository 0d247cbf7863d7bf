/* The rows that say where a job's threads slept. */
#ifndef MPIPROF_SOURCES_SLEEPS_ROWS_H
#define MPIPROF_SOURCES_SLEEPS_ROWS_H

#include "common/sources/samples/rows.h"

#define SLEEPS_SOURCE "sleeps"

/* The one reason that never has a place. */
#define STOPPED_REASON "stopped"

/* Each entry has the constant, the name in a profile and in JSON, and the words for people. */
#define SLEEP_REASONS(REASON)                                                                      \
    REASON(SLEEP, "sleep", "sleep")                                                                \
    REASON(LOCK, "lock", "lock or condition")                                                      \
    REASON(CHILD, "child", "child process")                                                        \
    REASON(PIPE, "pipe", "pipe, socket or poll")                                                   \
    REASON(PAGE_FAULT, "page_fault", "page fault")                                                 \
    REASON(SIGNAL, "signal", "signal")                                                             \
    REASON(FILE, "file", "file or device")                                                         \
    REASON(OTHER, "other", "other system call")                                                    \
    REASON(STOPPED, STOPPED_REASON, "process stopped")

#define REASON_CONSTANT(reason, ...) REASON_##reason,
enum sleep_reason { REASON_UNKNOWN, SLEEP_REASONS(REASON_CONSTANT) REASON_COUNT };

/* Whether sleeps in that state are given a place. */
static inline bool state_may_sleep(int state)
{
    return state == THREAD_BLOCKED || state == THREAD_IO || state == THREAD_OFFLOAD;
}

/* An estimate of one thread's time asleep under one stack. Its rows of the state "blocked" add up
 * to its exact time in that state, and those of "io" and "offload" to what its samples leave of
 * that. The part that was not seen has neither stack nor reason. */
struct sleep_row {
    int64_t stack; /* ends at the program's call */
    const char *state;
    const char *reason;
    int64_t rank;
    int64_t thread;
    int64_t named_region;
    wide_int time_ns;
};

/* The thread that looks at a rank's sleepers. */
struct monitor_row {
    int64_t rank;
    wide_int wakes;
    wide_int cpu_ns;
};

/* The records. Only the monitor writes the first two. */

struct monitor_record {
    uint64_t wakes;
    uint64_t cpu_ns;
};

/* The time that looks at a sleeper stand for. A look is doubtful if it came late, or found a sleep
 * that may yet count as MPI or OpenMP. */
struct sleep_weight {
    uint64_t sure_ns;
    uint64_t doubtful_ns;
    uint64_t variance_us2;
};

/* With no reason, the thread woke before its stack was read. */
struct sleep_record {
    uint64_t stack;
    uint64_t named_region;
    uint32_t thread;
    uint16_t state;
    uint16_t reason;
    struct sleep_weight weight;
};

/* Marks, with OTHER_THREAD, the number of a thread that is not sampled either. */
#define WITHOUT_SAMPLER (UINT32_C(1) << 30)

/* Of the threads with no ledger that have had one number. */
struct queue_time_record {
    uint64_t thread;
    uint64_t cpu_ns;
    uint64_t queued_ns;
};

#endif
