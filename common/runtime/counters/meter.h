/* One thread's open counters. All three functions change errno. */
#ifndef MPIPROF_RUNTIME_COUNTERS_METER_H
#define MPIPROF_RUNTIME_COUNTERS_METER_H

#include "common/runtime/counters/papi.h"
#include "common/runtime/counters/scaling.h"

struct meter {
    uint32_t wanted;
    uint32_t open;
    struct kernel_counter {
        int descriptor;
        uint64_t id;
        struct kernel_reading last;
    } kernel[MOST_COUNTERS];
    struct papi_meter papi;
    int64_t papi_totals[MOST_COUNTERS];
};

/* These two on the thread itself, and on one thread at a time. */
void meter_open(struct meter *meter, bool counts_for_process);
void meter_close(struct meter *meter);

/* What was counted since the last reading. On any thread. */
void meter_read(struct meter *meter, struct counts *counts);

#endif
