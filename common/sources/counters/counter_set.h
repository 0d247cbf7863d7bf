/* One thread's open counters. All three functions change errno. */
#ifndef MPIPROF_SOURCES_COUNTERS_COUNTER_SET_H
#define MPIPROF_SOURCES_COUNTERS_COUNTER_SET_H

#include "common/sources/counters/papi.h"

#include <sys/types.h>

/* As the kernel gives it. The times are those in which the thread ran. */
struct kernel_reading {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t counting_ns;
};

/* The events between two readings, of which the second has counted for some time. If the counter
 * had no turn between them, its rate so far serves. In integers: the program may trap on rounding.
 */
static inline uint64_t scaled_count(struct kernel_reading before, struct kernel_reading now)
{
    uint64_t counting_ns = now.counting_ns - before.counting_ns;
    unsigned __int128 enabled_ns = now.enabled_ns - before.enabled_ns;
    return (uint64_t)(counting_ns ? enabled_ns * (now.value - before.value) / counting_ns
                                  : enabled_ns * now.value / now.counting_ns);
}

/* The descriptor of a perf event, and the event's id. */
struct event_file {
    int descriptor;
    uint64_t id;
};

enum { MOST_PAPI_FILES = 2 * MOST_COUNTERS };

struct counter_set {
    uint32_t wanted;
    uint32_t open;
    pid_t other_thread; /* the thread, if another opened the set; else 0 */
    struct kernel_counter {
        struct event_file file;
        struct kernel_reading last;
    } kernel[MOST_COUNTERS];
    struct papi_sets papi;
    struct event_file papi_files[MOST_PAPI_FILES];
    size_t papi_file_count;
    int64_t papi_totals[MOST_COUNTERS];
};

/* These two on one thread at a time. It counts `thread` or, if that is 0, the calling thread, which
 * must then be the one to close it. */
void counter_set_open(struct counter_set *set, pid_t thread, bool counts_for_process);
void counter_set_close(struct counter_set *set);

/* What was counted since the last reading. On any thread. */
void counter_set_read(struct counter_set *set, struct counts *counts);

#endif
