/* Takes one sample: works out the thread's state and stack, and adds them to its records. */
#ifndef MPIPROF_SOURCES_SAMPLES_SAMPLE_H
#define MPIPROF_SOURCES_SAMPLES_SAMPLE_H

#include "common/sources/samples/rows.h"

#include <signal.h>
#include <stdatomic.h>

/* Rises when the measured time begins anew. The reader drops samples of earlier epochs. */
extern _Atomic uint16_t sample_epoch __attribute__((visibility("hidden")));

struct sampler;

/* For a signal that one of the calling thread's triggers raised. */
void sample_take(struct sampler *sampler, const siginfo_t *signal, const ucontext_t *context);

/* Counts some of the calling thread's time with no place. All need every signal blocked. */
void sample_add_unplaced(struct sampler *sampler, uint64_t time_ns);

/* The same for time that awaits a sample which will not come: see cost_limit.h. */
void sample_add_put_off(struct sampler *sampler);

#endif
