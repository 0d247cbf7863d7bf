/* Critical and ordered sections, the atomics that take a lock, and locks. */
#include "libompprof/code/tail_call.h"
#include "libompprof/model/critical.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"
#include "libompprof/ompt/initial_thread.h"

#include <dlfcn.h>

enum { CALL_BLOCKS = 1, CALL_MAY_FAIL };

static const char *const setter_names[] = {"omp_set_lock", "omp_set_nest_lock", "omp_set_lock_",
                                           "omp_set_nest_lock_"};
static const void *setters[COUNT_OF(setter_names)];

void locks_set_runtime(void *runtime)
{
    for (size_t index = 0; runtime && index < COUNT_OF(setters); index++)
        setters[index] = dlsym(runtime, setter_names[index]);
}

COLD static uint8_t classify_lock_call(const struct construct_record *record,
                                       const void *return_address)
{
    /* A record with no place may stand for many calls. */
    const void *target = record->label.place.module ? tail_call_target(return_address) : NULL;
    for (size_t index = 0; target && index < COUNT_OF(setters); index++)
        if (target == setters[index])
            return CALL_BLOCKS;
    return CALL_MAY_FAIL;
}

/* libomp 14 reports omp_test_lock as it does omp_set_lock, so the call itself has to tell. */
static void request_lock(struct recorder *self, const void *address)
{
    struct construct_record *record = construct_again(self, CONSTRUCT_LOCK, address);
    if (UNLIKELY(!record->lock_call))
        record->lock_call = classify_lock_call(record, address);
    mutex_request(self, CONSTRUCT_LOCK, address, record->lock_call == CALL_MAY_FAIL, clock_ticks());
}

static enum construct_kind kind_of_mutex(ompt_mutex_t kind)
{
    switch (kind) {
    case ompt_mutex_critical:
        return CONSTRUCT_CRITICAL;
    case ompt_mutex_atomic:
        return CONSTRUCT_ATOMIC;
    case ompt_mutex_ordered:
        return CONSTRUCT_ORDERED;
    default:
        return CONSTRUCT_LOCK;
    }
}

static bool is_sampled(ompt_mutex_t kind)
{
    return kind == ompt_mutex_critical || kind == ompt_mutex_atomic;
}

NOT_INLINE static void request_timed(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    enum construct_kind construct = kind_of_mutex(kind);
    if (construct == CONSTRUCT_LOCK)
        RECORD(request_lock(self, user_address(self, address)));
    else if (is_sampled(kind))
        RECORD(critical_request(self, construct, user_address(self, address), mutex));
    else
        RECORD(mutex_request(self, construct, user_address(self, address), false, clock_ticks()));
}

void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                      ompt_wait_id_t mutex, const void *address)
{
    (void)hint, (void)implementation;
    if (!is_sampled(kind) || !critical_request_untimed(kind_of_mutex(kind), address, mutex))
        request_timed(kind, mutex, address);
}

NOT_INLINE static void acquire_timed(ompt_mutex_t kind, ompt_wait_id_t mutex)
{
    bool is_ordered = kind == ompt_mutex_ordered;
    RECORD(mutex_acquired(self, mutex, mutex_acquisition_ticks(self, is_ordered, mutex)));
}

COLD static void forget_holds(void)
{
    RECORD(mutexes_forget_holds(self));
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    (void)address;
    if (is_sampled(kind))
        critical_acquired(mutex);
    else
        acquire_timed(kind, mutex);
    if (UNLIKELY(atomic_load_explicit(&releases_are_unseen, memory_order_relaxed)))
        forget_holds();
}

NOT_INLINE static void release_timed(ompt_mutex_t kind, ompt_wait_id_t mutex)
{
    if (is_sampled(kind))
        RECORD(critical_released(self, mutex, clock_ticks()));
    else
        RECORD(mutex_released(self, mutex, clock_ticks()));
}

void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    (void)address;
    struct recorder *self = recorder_of_this_thread();
    if (critical_is_untimed(self, mutex))
        critical_released_untimed(self);
    else if (mutexes_are_timed())
        release_timed(kind, mutex);
}

void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t mutex, const void *address)
{
    if (endpoint == ompt_scope_begin)
        on_mutex_acquired(ompt_mutex_nest_lock, mutex, address);
    else
        on_mutex_released(ompt_mutex_nest_lock, mutex, address);
}
