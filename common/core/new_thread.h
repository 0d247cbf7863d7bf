/* Tells the sources of each thread that the program creates. */
#ifndef MPIPROF_CORE_NEW_THREAD_H
#define MPIPROF_CORE_NEW_THREAD_H

#include "common/base/compiler.h"

#include <pthread.h>
#include <stdbool.h>

typedef int thread_creator(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* Creates the thread through `create`, and returns what that does. */
int new_thread_create(thread_creator *create, pthread_t *thread, const pthread_attr_t *attributes,
                      void *(*routine)(void *), void *argument) CORE_SYMBOL(new_thread_create);

/* The thread is an MPI's or the profiler's own, or was started by one that is. */
extern FAST_THREAD_LOCAL bool thread_is_hidden __attribute__((visibility("hidden")));

#endif
