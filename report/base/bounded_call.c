#include "report/base/bounded_call.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

enum { CHECK_PERIOD_NS = 20 * 1000 * 1000 };

struct call {
    void (*function)(void *context);
    void *context;
};

static void *run(void *argument)
{
    const struct call *call = argument;
    // NOLINTNEXTLINE(bugprone-*,concurrency-*): the function has no cancellation point
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    call->function(call->context);
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, NULL);
    return NULL;
}

/* The thread takes none of the program's signals. */
static bool start(pthread_t *thread, struct call *call, size_t stack_bytes)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    bool started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                   pthread_create(thread, &attributes, run, call) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static bool ends_soon(pthread_t thread, void **result)
{
    struct timespec until = clock_timespec(clock_read_ns(CLOCK_REALTIME) + CHECK_PERIOD_NS);
    return pthread_timedjoin_np(thread, result, &until) != ETIMEDOUT;
}

/* 0 once the thread has ended. */
static uint64_t cpu_ns_of(pthread_t thread)
{
    clockid_t clock;
    struct timespec used;
    if (pthread_getcpuclockid(thread, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return clock_timespec_ns(used);
}

bool bounded_call(void (*function)(void *context), void *context, size_t stack_bytes,
                  uint64_t most_cpu_ns)
{
    struct call call = {function, context};
    pthread_t thread;
    if (!start(&thread, &call, stack_bytes + memory_thread_local_bytes()))
        return false;
    /* The thread uses the caller's memory, so the caller must not be cancelled before it ends. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    void *result = NULL;
    while (!ends_soon(thread, &result))
        if (cpu_ns_of(thread) > most_cpu_ns)
            pthread_cancel(thread);
    pthread_setcancelstate(cancel_state, NULL);
    return result != PTHREAD_CANCELED;
}
