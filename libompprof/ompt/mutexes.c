/* Critical and ordered sections, the atomics that take a lock, and locks. */
#include "libompprof/model/mutex.h"
#include "libompprof/ompt/address.h"
#include "libompprof/ompt/callbacks.h"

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

void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                      ompt_wait_id_t mutex, const void *address)
{
    (void)hint, (void)implementation, (void)mutex;
    enum construct_kind construct = kind_of_mutex(kind);
    /* libomp 14 reports omp_test_lock as it does omp_set_lock, so any lock may be a mere test. */
    RECORD(mutex_request(self, construct, user_address(self, address), construct == CONSTRUCT_LOCK,
                         clock_ticks()));
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    (void)kind, (void)address;
    RECORD(mutex_acquired(self, mutex, clock_ticks()));
}

void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    (void)kind, (void)address;
    RECORD(mutex_released(self, mutex, clock_ticks()));
}

void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t mutex, const void *address)
{
    if (endpoint == ompt_scope_begin)
        on_mutex_acquired(ompt_mutex_nest_lock, mutex, address);
    else
        on_mutex_released(ompt_mutex_nest_lock, mutex, address);
}
