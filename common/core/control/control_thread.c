#include "common/core/control/control_thread.h"

#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/kernel/usage.h"
#include "common/core/own_thread.h"
#include "common/core/process/phase.h"
#include "common/core/process/snapshots.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/profile/state/selective.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_SLEEP_NS = NS_PER_S };

#define NEVER UINT64_MAX

/* Under control_lock(). The times are monotonic. */
static struct {
    bool was_started;
    bool has_stopped; /* on its schedule */
    uint64_t start_ns;
    uint64_t stop_ns;
    struct own_thread thread;
    atomic_bool sources_have_threads;
    atomic_bool must_end;
    pthread_key_t main_thread_key;
} control;

static bool is_set(enum setting_id id)
{
    return setting_value(id)[0] != '\0';
}

static bool stop_comes_too_early(void)
{
    return is_set(SETTING_START_AFTER) && is_set(SETTING_STOP_AFTER) &&
           setting_ns(SETTING_STOP_AFTER) <= setting_ns(SETTING_START_AFTER);
}

static void set_schedule(void)
{
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
    bool starts = setting_ns(SETTING_START_AFTER) > 0;
    bool stops = is_set(SETTING_STOP_AFTER) && !stop_comes_too_early();
    control.start_ns = starts ? now_ns + setting_ns(SETTING_START_AFTER) : NEVER;
    control.stop_ns = stops ? now_ns + setting_ns(SETTING_STOP_AFTER) : NEVER;
    if (starts)
        control_apply(CONTROL_STOP);
    else if (control.has_stopped && !setting_is(SETTING_PAUSED, "on"))
        control_apply(CONTROL_START);
    control.has_stopped = false;
}

/* Returns how long it may sleep. */
static uint64_t follow_schedule(void)
{
    struct control_lock lock;
    control_lock(&lock);
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (now_ns >= control.start_ns) {
        control.start_ns = NEVER;
        control_apply(CONTROL_START);
    }
    if (now_ns >= control.stop_ns) {
        control.stop_ns = NEVER;
        control.has_stopped = true;
        control_apply(CONTROL_STOP);
    }
    if (process_is_recording())
        snapshots_poll();
    uint64_t next_ns = min_u64(control.start_ns, control.stop_ns);
    control_unlock(&lock);
    return min_u64(next_ns - now_ns, LONGEST_SLEEP_NS);
}

static void serve(uint32_t *request)
{
    uint32_t asked = __atomic_load_n(request, __ATOMIC_ACQUIRE);
    static const enum control_command commands[] = {[REQUEST_STOP] = CONTROL_STOP,
                                                    [REQUEST_START] = CONTROL_START,
                                                    [REQUEST_RESET] = CONTROL_RESET,
                                                    [REQUEST_DUMP] = CONTROL_PREPARE_DUMP};
    if (asked >= REQUEST_STOP && asked <= REQUEST_DUMP)
        control_apply(commands[asked]);
    __atomic_compare_exchange_n(request, &asked, REQUEST_NONE, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
}

static void *run_control_thread(void *argument)
{
    struct process_record *process = argument;
    pthread_setname_np(pthread_self(), "mpiprof");
    while (process_is_recording() && !control.must_end) {
        struct timespec limit = clock_timespec(follow_schedule());
        syscall(SYS_futex, &process->request, FUTEX_WAIT, REQUEST_NONE, &limit);
        serve(&process->request);
    }
    process->takes_requests = false;
    own_thread_end(&control.thread);
    return NULL;
}

/* After pthread_exit() in main(), the last thread ends the program and runs its exit handlers. That
 * must be one of the program's, so none of ours outlives the main thread. */
static void end_with_main_thread(void *unused)
{
    (void)unused;
    struct control_lock lock;
    control_lock(&lock);
    control.must_end = true;
    bool joins = control.thread.is_joinable;
    if (joins && (control.start_ns != NEVER || control.stop_ns != NEVER))
        message_for_job(
            "the main thread has ended, so the profile is not started or stopped at the "
            "set time. Use mpiprof_start() and mpiprof_stop().");
    control_unlock(&lock);
    if (joins) {
        control_thread_wake();
        own_thread_join(&control.thread);
    }
    CALL_SOURCES(own_thread_end, ());
}

static void watch_this_thread(void)
{
    control.must_end = pthread_setspecific(control.main_thread_key, &control) != 0;
}

static void watch_childs_main_thread(void)
{
    control.thread.is_joinable = false;
    watch_this_thread();
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    int program_errno = errno;
    if (pthread_key_create(&control.main_thread_key, end_with_main_thread) == 0 &&
        pthread_atfork(NULL, NULL, watch_childs_main_thread) == 0)
        watch_this_thread();
    else
        control.must_end = true;
    errno = program_errno;
}

static bool is_wanted_by_settings(void)
{
    return setting_is(SETTING_PAUSED, "on") || is_set(SETTING_START_AFTER) ||
           is_set(SETTING_STOP_AFTER);
}

static void start_threads_of_sources(void *unused)
{
    (void)unused;
    struct control_lock lock;
    control_lock(&lock);
    if (process_is_recording() && !atomic_exchange(&control.sources_have_threads, true) &&
        !control.must_end)
        CALL_SOURCES(own_thread_start, ());
    control_unlock(&lock);
}

void control_thread_note_threads(void)
{
    if (!control.sources_have_threads && process_is_recording())
        alternate_stack_run(start_threads_of_sources, NULL);
}

static uint64_t count_threads(void)
{
    return usage_status_number(this_thread_id(), "Threads:", 10, 1);
}

/* A thread that has been joined is still one of the process's for a moment. */
static bool await_thread_count(uint64_t most)
{
    enum { PAUSE_NS = 100000, MOST_PAUSES = 500 };
    for (int pause = 0; pause < MOST_PAUSES && count_threads() > most; pause++)
        scheduler_pause(PAUSE_NS);
    return count_threads() <= most;
}

static void end_threads_of_sources(void *has_ended)
{
    if (!await_thread_count(2))
        return;
    CALL_SOURCES(own_thread_end, ());
    *(bool *)has_ended = await_thread_count(1);
}

bool control_thread_leave_program_alone(void)
{
    bool has_ended = false;
    if (process_is_recording() && this_process.record->pid == getpid() &&
        control.sources_have_threads && !control.was_started)
        alternate_stack_run(end_threads_of_sources, &has_ended);
    return has_ended;
}

void control_thread_start(void)
{
    struct control_lock lock;
    control_lock(&lock);
    if (process_is_recording() && !control.was_started && !control.must_end) {
        control.was_started = true;
        this_process.record->takes_requests = true;
        int failure = own_thread_start(&control.thread, run_control_thread, this_process.record,
                                       is_wanted_by_settings());
        if (failure)
            this_process.record->takes_requests = false;
        if (failure && is_wanted_by_settings())
            message_for_job("cannot start a thread (%s), so only the program itself can start or "
                            "stop the profile.",
                            strerror(failure));
    }
    control_thread_note_threads();
    control_unlock(&lock);
}

void control_thread_open(void)
{
    control.was_started = control.has_stopped = false;
    control.sources_have_threads = false;
    if (stop_comes_too_early())
        message_for_job("MPIPROF_STOP_AFTER is not later than MPIPROF_START_AFTER, and is ignored. "
                        "Both count from the start of the run.");
    if (setting_is(SETTING_PAUSED, "on") && !is_set(SETTING_START_AFTER))
        control_apply(CONTROL_STOP);
    set_schedule();
    /* The time since the program was loaded has been counted. */
    if (profiling_is_stopped)
        control_apply(CONTROL_RESET);
    if (is_wanted_by_settings())
        control_thread_start();
    else if (count_threads() > 1)
        control_thread_note_threads();
}

void control_thread_wake(void)
{
    uint32_t *request = &this_process.record->request;
    __atomic_compare_exchange_n(request, &(uint32_t){REQUEST_NONE}, REQUEST_LOOK, false,
                                __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    syscall(SYS_futex, request, FUTEX_WAKE, 1);
}

void control_thread_begin_run(void)
{
    /* The set time may have come once already, during a long start-up. */
    bool started_early = setting_ns(SETTING_START_AFTER) > 0 && control.start_ns == NEVER;
    set_schedule();
    if (started_early)
        control_apply(CONTROL_RESET);
    control_thread_start();
    control_thread_wake();
}
