/* Takes one sample: works out the thread's state and stack, and adds them to its records. */
#ifndef MPIPROF_SOURCES_SAMPLES_SAMPLE_H
#define MPIPROF_SOURCES_SAMPLES_SAMPLE_H

#include "common/sources/samples/records.h"

#include <signal.h>
#include <stdatomic.h>

/* That new samples are given. */
extern _Atomic uint16_t sample_epoch __attribute__((visibility("hidden")));

struct seat;

/* Counts some of the calling thread's time with no place. Every signal must be blocked. */
void sample_add_unplaced(struct seat *seat, uint64_t time_ns);

/* The handler of the sample signal. Every signal must be blocked while it runs. */
void sample_handle_signal(int number, siginfo_t *signal, void *context);

#endif
