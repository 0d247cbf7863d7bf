/* The records in which a thread keeps its samples and call stacks. */
#ifndef MPIPROF_SOURCES_SAMPLES_RECORDS_H
#define MPIPROF_SOURCES_SAMPLES_RECORDS_H

#include "common/profile/records.h"

/* One for the process. */
struct sampling_record {
    uint64_t period_ns;
    uint64_t event_period;
    uint32_t epoch; /* samples of earlier epochs lie before the measured time */
    uint32_t stacks;
    char clock[8];
    char event[32];
};

enum { NO_STACK = 0 };

struct frame_record {
    uint64_t stack;
    uint64_t caller;
    struct place place;
};

/* Marks the number of a thread that has no ledger, since it uses neither MPI nor OpenMP. */
#define OTHER_THREAD (UINT32_C(1) << 31)

struct sample_weight {
    uint64_t samples;
    uint64_t time_ns;
    uint64_t event_samples;
    uint64_t events;
};

static inline void sample_weight_add(struct sample_weight *sum, struct sample_weight part)
{
    sum->samples += part.samples;
    sum->time_ns += part.time_ns;
    sum->event_samples += part.event_samples;
    sum->events += part.events;
}

struct sample_record {
    struct frame_record frame; /* the innermost */
    struct place region;
    uint64_t named_region;
    uint32_t thread;
    uint16_t state; /* an enum sample_state */
    uint16_t epoch;
    struct sample_weight weight;
};

struct other_thread_record {
    uint32_t thread;
    uint32_t epoch;
    struct sample_weight weight;
};

struct mpi_caller_record {
    struct site_label label;
    uint64_t stack;
    uint64_t calls;
    uint64_t timed_calls;
    uint64_t ticks;
};

#endif
