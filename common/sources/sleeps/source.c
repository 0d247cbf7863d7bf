/* Finds where threads sleep, and how long those with no ledger wait for a core. */
#include "common/core/source.h"
#include "common/core/process/phase.h"
#include "common/sources/sleeps/monitor.h"
#include "common/sources/sleeps/queue_times.h"
#include "common/sources/sleeps/sleep_store.h"
#include "common/sources/sleeps/timed_calls.h"

#include <pthread.h>

static void open_sleeps(void)
{
    source_note(SLEEPS_SOURCE, SOURCE_MEASURED, NULL);
    sleep_store_open();
    queue_times_open();
    sleeps_are_timed = true;
}

static void start_monitor(void)
{
    /* glibc would leave a child the loader's lock as the monitor held it. */
    static bool guards_fork;
    guards_fork = guards_fork || pthread_atfork(sleep_store_hold, sleep_store_release, NULL) == 0;
    sleeps_are_timed = !guards_fork || !monitor_start();
}

static void reset(void)
{
    sleep_store_reset();
    queue_times_reset();
    monitor_begin_run();
}

static void end_run(void)
{
    sleeps_are_timed = false;
    monitor_end();
    queue_times_count(false);
}

/* Any sooner, the wait would count as the program's sleep. */
static void finish(struct profile *profile)
{
    (void)profile;
    monitor_await_round();
    sleep_store_hold();
}

static void end_monitor(void)
{
    monitor_join();
    sleeps_are_timed = process_is_recording();
}

static void stop(void)
{
    queue_times_count(false);
}

static void start(void)
{
    queue_times_count(true);
    monitor_resume();
}

static void before_dump(void)
{
    sleep_store_hold();
    queue_times_update();
}

static void start_thread(uintptr_t inherited)
{
    (void)inherited;
    queue_times_add_self();
}

static void detach_child(void)
{
    sleep_calls_forget();
    monitor_forget();
    sleep_store_open();
    queue_times_forget();
}

const struct source sleeps_source = {
    .open = open_sleeps,
    .begin_run = reset,
    .end_run = end_run,
    .finish = finish,
    .stop = stop,
    .start = start,
    .reset = reset,
    .before_dump = before_dump,
    .after_dump = sleep_store_release,
    .thread_start = start_thread,
    .thread_attach = queue_times_remove_self,
    .own_thread_start = start_monitor,
    .own_thread_end = end_monitor,
    .fork_child = detach_child,
};
