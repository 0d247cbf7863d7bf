/* Samples which code each thread runs. */
#ifndef MPIPROF_SOURCES_SAMPLES_SAMPLER_H
#define MPIPROF_SOURCES_SAMPLES_SAMPLER_H

#include "common/sources/samples/records.h"

#include <pthread.h>

/* For the process's life cycle. Starting reads the settings, and covers the threads that exist. */
void sampler_start(void);
void sampler_begin_run(void);
void sampler_pause(bool paused); /* may come before the start */
void sampler_stop(void);
void sampler_detach_child(void);

/* Covers the calling thread, if its start was not seen. This and the functions below keep errno. */
void sampler_adopt_thread(void);

/* What the samples of a thread that has no ledger call it: the calling one, or one that was running
 * before the start. */
uint32_t sampler_number_of(pid_t thread, uint32_t if_unsampled);

typedef int thread_creator(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* Starts a thread through `create`, and samples and counts it unless it is the MPI's or ours. */
int sampler_create_thread(thread_creator *create, pthread_t *thread,
                          const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument) CORE_SYMBOL(sampler_create_thread);

/* What a thread's use of OpenMP adds to its sample. */
struct openmp_context {
    bool is_recording; /* the tool is in the middle of an event */
    bool is_idle;      /* its region has ended, which its ledger does not know yet */
    struct place region;
    struct frame_record opened_by; /* on a worker, with stacks */
};

/* How the MPI wrappers and the OpenMP tool are asked about the calling thread. These run in a
 * signal handler. */
struct sample_witnesses {
    const void *(*_Atomic mpi_frame)(void); /* on the stack of the wrapper it is in, or NULL */
    bool (*_Atomic mpi_is_work)(void);      /* that call counts as the program's own work */
    void (*_Atomic openmp)(struct openmp_context *context);
};
extern struct sample_witnesses sample_witnesses CORE_SYMBOL(sample_witnesses);

extern bool sampler_takes_stacks CORE_SYMBOL(sampler_takes_stacks);

/* The stack of the program's call of MPI, or of the OpenMP runtime, that this thread is in: its
 * innermost frame, which is empty if it is unknown. Only if stacks are taken. */
struct frame_record sampler_stack_of_call(bool of_mpi) CORE_SYMBOL(sampler_stack_of_call);

#endif
