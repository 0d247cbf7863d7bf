#include "common/sources/sleeps/monitor.h"

#include "common/base/hash.h"
#include "common/core/control/control.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/own_thread.h"
#include "common/core/process/this_process.h"
#include "common/core/source_status.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/sources/samples/signal_claim.h"
#include "common/sources/sleeps/look.h"
#include "common/sources/sleeps/pace.h"
#include "common/sources/sleeps/queue_times.h"
#include "common/sources/sleeps/rows.h"
#include "common/sources/sleeps/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>

enum { UPDATE_NS = NS_PER_S / 4, UPDATE_PER_COST = 1000 };

static struct {
    struct own_thread thread;
    struct monitor_record *record;
    _Atomic uint32_t changes; /* rises when it is to stop sleeping */
    _Atomic uint32_t run;
    atomic_bool must_end;
    atomic_bool is_parked;
    atomic_bool is_in_round;
} monitor;

/* The monitor's own. Its moments are on the monotonic clock. */
struct schedule {
    struct pace pace;
    uint32_t run;
    uint64_t random;
    uint64_t slot_start_ns;
    uint64_t update_ns;
    uint64_t cpu_ns, queued_ns;
    int statistics; /* a descriptor, or -1 */
    bool can_look;
};

static void wake(void)
{
    monitor.changes++;
    syscall(SYS_futex, &monitor.changes, FUTEX_WAKE_PRIVATE, 1);
}

/* Returns whether the time has come, with no change since `seen`. NULL never comes. */
static bool sleep_until(uint32_t seen, const struct timespec *time)
{
    while (monitor.changes == seen)
        if (syscall(SYS_futex, &monitor.changes, FUTEX_WAIT_BITSET_PRIVATE, seen, time, NULL,
                    FUTEX_BITSET_MATCH_ANY) != 0 &&
            errno != EINTR && errno != EAGAIN)
            return true;
    return false;
}

static uint64_t take_cost_ns(struct schedule *schedule)
{
    uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - schedule->cpu_ns;
    schedule->cpu_ns += cost_ns;
    __atomic_fetch_add(&monitor.record->cpu_ns, cost_ns, __ATOMIC_RELAXED);
    return cost_ns;
}

static void update_state_file(struct schedule *schedule, uint64_t now_ns)
{
    threads_check_off_cpu();
    queue_times_update();
    schedule->update_ns = now_ns + max_u64(UPDATE_NS, take_cost_ns(schedule) * UPDATE_PER_COST);
}

/* The monitor's wait for a core since it last asked. */
static uint64_t take_queued_ns(struct schedule *schedule)
{
    int64_t queued_ns = scheduler_read_queued_ns(schedule->statistics);
    uint64_t before_ns = schedule->queued_ns;
    if (queued_ns != UNKNOWN)
        schedule->queued_ns = (uint64_t)queued_ns;
    return schedule->queued_ns - before_ns;
}

/* When the monitor went to sleep, meant to wake, and woke; and its count of sleeps before. */
struct waking {
    uint64_t slept_ns, planned_ns, now_ns;
    int64_t sleeps;
};

/* A stop of the process ends the monitor's sleep, and begins a second. */
static bool was_stopped(const struct waking *waking, uint64_t unexplained_ns)
{
    enum { SHORTEST_STOP_NS = 10000000 };
    return unexplained_ns >= SHORTEST_STOP_NS && waking->sleeps != UNKNOWN &&
           scheduler_own_sleeps().count > waking->sleeps + 1;
}

/* Returns whether any thread has begun a sleep lately. */
static bool look(struct schedule *schedule, uint64_t slot_ns, const struct waking *waking)
{
    enum { LONGEST_QUEUE_NS = 25000, LONGEST_WAKING_NS = 300000 };
    uint64_t delay_ns = waking->now_ns - waking->planned_ns;
    uint64_t queued_ns = min_u64(take_queued_ns(schedule), delay_ns);
    if (was_stopped(waking, delay_ns - queued_ns)) {
        looks_note_stop(delay_ns - queued_ns, excess_u64(waking->planned_ns, waking->slept_ns));
        return false;
    }
    /* An idle core may take long to wake, but that favours no sleep. A wait for a busy one does. */
    return looks_take(slot_ns, queued_ns > LONGEST_QUEUE_NS || delay_ns > LONGEST_WAKING_NS,
                      !schedule->pace.age_ns);
}

static void take_round(struct schedule *schedule, uint64_t slot_ns, const struct waking *waking)
{
    bool has_found = schedule->can_look && look(schedule, slot_ns, waking);
    signal_claim_check();
    if (schedule->can_look)
        watch_threads();
    /* A process whose threads all sleep gives no other sign of life. */
    __atomic_store_n(&this_process.record->seen_ticks, clock_real_ticks(), __ATOMIC_RELAXED);
    __atomic_fetch_add(&monitor.record->wakes, 1, __ATOMIC_RELAXED);
    pace_note_round(&schedule->pace, slot_ns, take_cost_ns(schedule), has_found);
    if (waking->now_ns >= schedule->update_ns)
        update_state_file(schedule, waking->now_ns);
}

static void serve_slot(struct schedule *schedule, uint32_t seen)
{
    uint64_t slot_ns = pace_slot_ns(&schedule->pace);
    schedule->random = hash_add(schedule->random, slot_ns);
    struct waking waking = {.slept_ns = clock_read_ns(CLOCK_MONOTONIC),
                            .planned_ns = schedule->slot_start_ns + schedule->random % slot_ns,
                            .sleeps = scheduler_own_sleeps().count};
    struct timespec planned = clock_timespec(waking.planned_ns);
    bool has_come = sleep_until(seen, &planned);
    uint64_t now_ns = waking.now_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (!has_come) {
        schedule->slot_start_ns = now_ns;
        return;
    }
    slot_ns = max_u64(slot_ns, now_ns - schedule->slot_start_ns);
    schedule->slot_start_ns += slot_ns;
    monitor.is_in_round = true;
    if (!clock_is_halted() && !monitor.must_end)
        take_round(schedule, slot_ns, &waking);
    monitor.is_in_round = false;
}

static void park(struct schedule *schedule, uint32_t seen)
{
    monitor.is_parked = true;
    if (profiling_is_stopped)
        sleep_until(seen, NULL);
    monitor.is_parked = false;
    schedule->slot_start_ns = clock_read_ns(CLOCK_MONOTONIC);
}

static void serve(bool can_look)
{
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
    struct schedule schedule = {.random = now_ns, .slot_start_ns = now_ns, .can_look = can_look};
    schedule.statistics =
        (int)syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY);
    for (uint32_t seen = monitor.changes; !monitor.must_end; seen = monitor.changes) {
        if (schedule.run != monitor.run)
            schedule.pace = (struct pace){0};
        schedule.run = monitor.run;
        if (profiling_is_stopped)
            park(&schedule, seen);
        else
            serve_slot(&schedule, seen);
    }
}

static void note_failure(const char *reason)
{
    source_note(SLEEPS_SOURCE, SOURCE_UNAVAILABLE, reason);
}

static void *run_monitor(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "mpiprof-monitor");
    struct surroundings saved;
    surroundings_hold(&saved);
    if (own_thread_leave_descriptors()) {
        own_thread_wake_promptly();
        const char *problem = looks_open();
        if (problem)
            note_failure(problem);
        serve(!problem);
    } else {
        note_failure("the kernel allows neither close_range() nor unshare(), which the thread "
                     "that looks for them needs");
    }
    surroundings_restore(&saved);
    own_thread_end(&monitor.thread);
    return NULL;
}

bool monitor_start(void)
{
    monitor.record = state_file_add_single(RECORD_MONITOR, sizeof *monitor.record);
    int failure =
        monitor.record ? own_thread_start(&monitor.thread, run_monitor, NULL, false) : ENOMEM;
    if (failure)
        note_failure(failure == E2BIG ? "a thread to look for them would need a copy of the "
                                        "program's large thread-local arrays"
                                      : "no thread could be started to look for them");
    return !failure;
}

void monitor_begin_run(void)
{
    if (!monitor.record)
        return;
    __atomic_store_n(&monitor.record->wakes, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&monitor.record->cpu_ns, 0, __ATOMIC_RELAXED);
    monitor.run++;
    wake();
}

void monitor_resume(void)
{
    if (monitor.is_parked)
        wake();
}

void monitor_end(void)
{
    monitor.must_end = true;
    wake();
}

void monitor_await_round(void)
{
    scheduler_pause_while(&monitor.is_in_round);
}

void monitor_join(void)
{
    monitor_end();
    own_thread_join(&monitor.thread);
}

void monitor_forget(void)
{
    monitor = (__typeof__(monitor)){0};
}
