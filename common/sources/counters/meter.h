/* One thread's open counters. All three functions change errno. */
#ifndef MPIPROF_SOURCES_COUNTERS_METER_H
#define MPIPROF_SOURCES_COUNTERS_METER_H

#include "common/sources/counters/papi.h"
#include "common/sources/counters/scaling.h"

#include <sys/types.h>

/* The descriptor of a perf event, and the event's id. */
struct event_file {
    int descriptor;
    uint64_t id;
};

enum { MOST_PAPI_FILES = 2 * MOST_COUNTERS };

struct meter {
    uint32_t wanted;
    uint32_t open;
    pid_t seen_from_outside; /* the thread, if another opened the meter; else 0 */
    struct kernel_counter {
        struct event_file file;
        struct kernel_reading last;
    } kernel[MOST_COUNTERS];
    struct papi_meter papi;
    struct event_file papi_files[MOST_PAPI_FILES];
    size_t papi_file_count;
    int64_t papi_totals[MOST_COUNTERS];
};

/* These two on one thread at a time. It counts `thread` or, if that is 0, the calling thread, which
 * must then be the one to close it. */
void meter_open(struct meter *meter, pid_t thread, bool counts_for_process);
void meter_close(struct meter *meter);

/* What was counted since the last reading. On any thread. */
void meter_read(struct meter *meter, struct counts *counts);

#endif
