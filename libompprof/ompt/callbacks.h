/* The OMPT callbacks, which turn a runtime's events into calls of the model. */
#ifndef MPIPROF_OMPPROF_OMPT_CALLBACKS_H
#define MPIPROF_OMPPROF_OMPT_CALLBACKS_H

#include "libompprof/model/event.h"

#include <omp-tools.h>

struct callback {
    ompt_callbacks_t event;
    const char *name;
    ompt_callback_t function;
};

/* The conditional has the compiler check the function's type. */
#define CALLBACK(event, type, function)                                                            \
    {                                                                                              \
        ompt_callback_##event, #event, (ompt_callback_t)(1 ? (function) : (type)NULL)              \
    }

/* regions.c */
extern void (*on_hidden_helpers)(ompt_data_t *parallel); /* on the thread that opens their team */
void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                       unsigned threads_asked, int flags, const void *address);
void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *address);
void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      unsigned threads, unsigned index, int flags);

/* worksharing.c */
void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
             ompt_data_t *task, uint64_t count, const void *address);
void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
               const void *address);
void on_reduction(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                  ompt_data_t *task, const void *address);
void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
             ompt_data_t *task, const void *address);

/* mutexes.c */
void locks_set_runtime(void *runtime); /* its dlopen() handle, or NULL */
void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                      ompt_wait_id_t mutex, const void *address);
void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address);
void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address);
void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t mutex, const void *address);

/* tasks.c */
void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                    int has_dependences, const void *address);
void on_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count);
void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next);
void taskloop_begin(struct recorder *self, const void *address);

/* Ends the part of an untied task that the runtime let end with no event, if there is one on top
 * and it is neither of the tasks named. */
void untied_end_silent_part(struct recorder *self, const ompt_data_t *prior,
                            const ompt_data_t *next, uint64_t now_ticks);

#endif
