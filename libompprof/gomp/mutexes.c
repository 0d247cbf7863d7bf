/* Wraps critical and ordered sections, the atomics that take a lock, and locks. */
#include "libompprof/gomp/wrapper.h"
#include "libompprof/model/critical.h"

/* Names for the mutexes that have no address. */
enum { UNNAMED_CRITICAL = 1, ATOMIC_LOCK, ORDERED_ALONE };

static word ordered_mutex(const struct recorder *self)
{
    const struct frame *frame = self->top;
    while (frame->kind != FRAME_REGION && frame->kind != FRAME_ROOT)
        frame--;
    return frame->kind == FRAME_REGION ? (word)frame->region.team : ORDERED_ALONE;
}

NOT_INLINE static void request_timed(enum construct_kind kind, const void *return_address,
                                     word mutex)
{
    RECORD(critical_request(self, kind, gomp_address(self, return_address), mutex));
}

#define REQUEST(kind, may_fail)                                                                    \
    RECORD(mutex_request(self, kind, gomp_address(self, RETURN_ADDRESS), may_fail, clock_ticks()))
#define ACQUIRED(kind, mutex)                                                                      \
    RECORD(mutex_acquired(self, mutex,                                                             \
                          mutex_acquisition_ticks(self, (kind) == CONSTRUCT_ORDERED, mutex)))
#define WRAP_ENTRY(call, kind, mutex)                                                              \
    REQUEST(kind, false);                                                                          \
    call;                                                                                          \
    ACQUIRED(kind, mutex)
#define WRAP_SAMPLED_ENTRY(call, kind, mutex)                                                      \
    if (!critical_request_untimed(kind, RETURN_ADDRESS, mutex))                                    \
        request_timed(kind, RETURN_ADDRESS, mutex);                                                \
    call;                                                                                          \
    critical_acquired(mutex)
/* The release is recorded after it is made, so that others do not wait for us. */
#define WRAP_EXIT(call, released, mutex)                                                           \
    bool is_timed = mutexes_are_timed();                                                           \
    uint64_t released_ticks = is_timed ? clock_ticks() : 0;                                        \
    call;                                                                                          \
    if (is_timed)                                                                                  \
    RECORD(released(self, mutex, released_ticks))
#define WRAP_SAMPLED_EXIT(call, mutex)                                                             \
    struct recorder *recorder = recorder_of_this_thread();                                         \
    if (LIKELY(critical_is_untimed(recorder, mutex))) {                                            \
        call;                                                                                      \
        critical_released_untimed(recorder);                                                       \
        return result;                                                                             \
    }                                                                                              \
    WRAP_EXIT(call, critical_released, mutex)

#define WRAP_CRITICAL(call) WRAP_SAMPLED_ENTRY(call, CONSTRUCT_CRITICAL, UNNAMED_CRITICAL)
#define WRAP_CRITICAL_END(call) WRAP_SAMPLED_EXIT(call, UNNAMED_CRITICAL)
#define WRAP_NAMED_CRITICAL(call) WRAP_SAMPLED_ENTRY(call, CONSTRUCT_CRITICAL, w0)
#define WRAP_NAMED_CRITICAL_END(call) WRAP_SAMPLED_EXIT(call, w0)
#define WRAP_ATOMIC(call) WRAP_SAMPLED_ENTRY(call, CONSTRUCT_ATOMIC, ATOMIC_LOCK)
#define WRAP_ATOMIC_END(call) WRAP_SAMPLED_EXIT(call, ATOMIC_LOCK)
#define WRAP_ORDERED(call)                                                                         \
    RECORD(gomp_place_by_body(construct_at(self, CONSTRUCT_ORDERED, RETURN_ADDRESS),               \
                              RETURN_ADDRESS));                                                    \
    WRAP_ENTRY(call, CONSTRUCT_ORDERED, ordered_mutex(self))
#define WRAP_ORDERED_END(call) WRAP_EXIT(call, mutex_released, ordered_mutex(self))
#define WRAP_LOCK(call) WRAP_ENTRY(call, CONSTRUCT_LOCK, w0)
#define WRAP_LOCK_END(call) WRAP_EXIT(call, mutex_released, w0)
#define WRAP_LOCK_TEST(call)                                                                       \
    REQUEST(CONSTRUCT_LOCK, true);                                                                 \
    call;                                                                                          \
    if ((uint32_t)result)                                                                          \
    ACQUIRED(CONSTRUCT_LOCK, w0)

GOMP_MUTEX_ENTRIES(DEFINE_WRAPPER)
