/* Gives each thread a sampler, and keeps its triggers armed while it is to be sampled. */
#ifndef MPIPROF_SOURCES_SAMPLES_SAMPLED_THREADS_H
#define MPIPROF_SOURCES_SAMPLES_SAMPLED_THREADS_H

#include "common/sources/samples/sampler.h"

/* Adds the calling thread, and those that are running already, whose exits go unseen. */
bool sampled_threads_open(void);

/* Disarms every trigger, for good. Async-signal-safe. */
void sampled_threads_close(void);

/* Disarms every trigger, those of later threads too, or arms them again. */
void sampled_threads_pause(bool paused);

/* Arms every trigger anew, so that no sample stands for the time of those that never arrived.
 * Async-signal-safe. */
void sampled_threads_restart(void);

/* In the child of a fork, which has none of the triggers. */
void sampled_threads_forget(void);

/* Whether a thread went without a sampler or a trigger. */
bool sampled_threads_ran_short(void);

/* The list of all samplers, through `next`. It only ever grows at its head. */
struct sampler *samplers_first(void);

/* Samples the calling thread until it exits. Changes errno. */
void sampled_thread_add_self(void);

/* The rest is async-signal-safe. */

/* The calling thread's, or NULL. */
struct sampler *sampler_of_this_thread(void);

/* What the samples of a thread that has no ledger call it: the calling one, or one that was running
 * before sampling began. */
uint32_t sampled_thread_number(pid_t thread, uint32_t if_unsampled);

/* The calling thread is not sampled while it has the signal blocked. That time gets no place. */
void sampled_thread_note_blocked(bool is_blocked);

#endif
