#include "common/core/window/window.h"

#include "common/core/alternate_stack.h"
#include "common/core/process.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/core/window/dump.h"
#include "common/profile/state/window.h"
#include "common/sources/counters/counters.h"
#include "common/sources/mpi/records.h"
#include "common/sources/samples/sampler.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_LISTENERS = 8, CALLS_DRAIN_NS = 100000 };

typedef void listener_function(enum window_event event);

_Atomic bool window_is_stopped;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct {
    struct process_record *process;
    const struct destination *destination;
    bool stays_stopped;
    listener_function *_Atomic listeners[MOST_LISTENERS];
} window;

void window_hold(struct window_hold *hold)
{
    surroundings_hold(&hold->surroundings);
    hold->blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    pthread_mutex_lock(&lock);
}

void window_release(const struct window_hold *hold)
{
    pthread_mutex_unlock(&lock);
    signals_mask(SIG_SETMASK, hold->blocked);
    surroundings_restore(&hold->surroundings);
}

void window_listen(listener_function *listener)
{
    for (int index = 0; index < MOST_LISTENERS; index++) {
        listener_function *there = NULL;
        if (atomic_compare_exchange_strong(&window.listeners[index], &there, listener) ||
            there == listener)
            return;
    }
}

static void tell_listeners(enum window_event event)
{
    for (int index = 0; index < MOST_LISTENERS && window.listeners[index]; index++)
        window.listeners[index](event);
}

static void halt_time(void)
{
    window.process->halts = clock_halt();
    sampler_pause(true);
    threads_count_usage(false);
}

static void resume_time(void)
{
    threads_count_usage(true);
    sampler_pause(false);
    window.process->halts = clock_resume();
}

static void stop(void)
{
    if (window_is_stopped)
        return;
    window_is_stopped = true;
    halt_time();
    tell_listeners(WINDOW_STOP);
    window.process->is_stopped = window.process->was_stopped = true;
}

/* The thread may since have made calls that were not seen. */
static void forget_last_call(struct thread_record *thread)
{
    uint64_t call = __atomic_load_n(&thread->call, __ATOMIC_RELAXED);
    if (call & CALL_HAS_RETURNED)
        __atomic_compare_exchange_n(&thread->call, &call, CALL_HAS_RETURNED, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static void start(void)
{
    if (!window_is_stopped || window.stays_stopped)
        return;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        forget_last_call(thread->record);
    window_is_stopped = false;
    tell_listeners(WINDOW_START);
    window.process->is_stopped = false;
    resume_time();
}

/* A call in progress will add all its time, so it starts in debt for the part that has passed. */
static void keep_open_call(const struct thread_record *thread, uint64_t now_ticks)
{
    uint64_t call = __atomic_load_n(&thread->call, __ATOMIC_RELAXED);
    if (!call || (call & CALL_HAS_RETURNED) ||
        __atomic_load_n(&thread->ledger.state, __ATOMIC_RELAXED) != THREAD_MPI)
        return;
    struct timing *timing = &((struct mpi_site_record *)call)->timing;
    timing->calls++;
    timing->ticks -=
        excess_u64(now_ticks, __atomic_load_n(&thread->ledger.since_ticks, __ATOMIC_RELAXED));
}

static void reset_block(struct block *block)
{
    block_reset(block, clock_ticks());
}

static void reset(void)
{
    bool was_running = !window_is_stopped;
    stop();
    /* A call that was in the middle of adding to a count would put the old one back. */
    nanosleep(&(struct timespec){.tv_nsec = CALLS_DRAIN_NS}, NULL);
    uint64_t now_ticks = clock_ticks();
    tell_listeners(WINDOW_RESET);
    state_file_visit(reset_block);
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        keep_open_call(thread->record, now_ticks);
    threads_begin_run(now_ticks, true);
    window.process->run_start_ticks = now_ticks;
    if (was_running)
        start();
}

/* The time that a dump takes is left out, but other threads' calls meanwhile still count. */
static void dump(bool is_ours_to_write)
{
    if (!window_is_stopped)
        halt_time();
    tell_listeners(WINDOW_DUMP);
    window.process->dumps++;
    window.process->last_mark = clock_mark_now();
    if (is_ours_to_write)
        dump_write(window.destination, window.process);
    counters_disown();
    if (!window_is_stopped)
        resume_time();
}

static void change(void *asked)
{
    enum window_event event = *(enum window_event *)asked;
    struct window_hold hold;
    window_hold(&hold);
    if (!process_is_recording()) {
        /* The run ended meanwhile. */
    } else if (event == WINDOW_STOP) {
        stop();
    } else if (event == WINDOW_START) {
        start();
    } else if (event == WINDOW_RESET) {
        reset();
    } else {
        dump(true);
    }
    window_release(&hold);
}

void window_change(enum window_event event)
{
    if (process_is_recording() && event != (window_is_stopped ? WINDOW_STOP : WINDOW_START))
        alternate_stack_run(change, &event);
}

void window_obey(enum window_event event)
{
    process_report_at_exit();
    window_change(event);
}

void window_stop_for_good(void)
{
    struct window_hold hold;
    process_report_at_exit();
    window_hold(&hold);
    window_change(WINDOW_STOP);
    window.stays_stopped = true;
    window_release(&hold);
}

void window_expect_dump(void)
{
    struct window_hold hold;
    window_hold(&hold);
    if (process_is_recording())
        dump(false);
    window_release(&hold);
}

void window_open(struct process_record *process, const struct destination *destination)
{
    window.process = process;
    window.destination = destination;
    window.stays_stopped = false;
    window_is_stopped = false;
}

void window_detach_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    clock_forget_halts();
}
