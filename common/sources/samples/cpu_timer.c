#include "common/sources/samples/cpu_timer.h"

#include "common/base/clock.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/usage.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { TIMERS_GRANTED_AT_ONCE = 64 };

/* The low bits of the kernel's name for a thread's clock. */
enum thread_clock { CLOCK_OF_USER_TICKS = 5, CLOCK_OF_SCHEDULER = 6 };

static struct {
    atomic_long count;
    atomic_long granted;
} timers;

/* glibc has no way to name the clock of a thread that it did not start. */
static clockid_t clock_of(pid_t thread, enum thread_clock which)
{
    return (clockid_t)(~(unsigned)thread << 3 | which);
}

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return clock_timespec_ns(now);
}

uint64_t cpu_time_ns(pid_t thread)
{
    return read_ns(clock_of(thread, CLOCK_OF_SCHEDULER));
}

uint64_t cpu_user_ticks_ns(void)
{
    return read_ns(clock_of(0, CLOCK_OF_USER_TICKS));
}

/* Each timer counts against the limit on pending signals, which all of a user's processes share.
 * Half of that is left to the program's own timers and queued signals. */
static void grant_timers(void *has_room)
{
    long count = timers.count;
    uint64_t in_use = usage_status_number(this_thread_id(), "SigQ:", 10, (uint64_t)count);
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_SIGPENDING, &limit);
    uint64_t room = excess_u64(limit.rlim_cur / 2, in_use);
    timers.granted = count + (long)min_u64(room, TIMERS_GRANTED_AT_ONCE);
    *(bool *)has_room = room > 0;
}

bool cpu_timer_create(struct cpu_timer *timer, pid_t thread)
{
    bool has_room = timers.count < timers.granted;
    if (!has_room)
        alternate_stack_run(grant_timers, &has_room);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = thread;
    event.sigev_value.sival_ptr = &timers;
    errno = EAGAIN;
    timer->exists =
        (has_room || timers.count == 0) &&
        syscall(SYS_timer_create, clock_of(thread, CLOCK_OF_SCHEDULER), &event, &timer->id) == 0;
    timers.count += timer->exists;
    return timer->exists;
}

void cpu_timer_set(const struct cpu_timer *timer, uint64_t first_ns, uint64_t interval_ns)
{
    struct itimerspec times = {clock_timespec(interval_ns), clock_timespec(first_ns)};
    if (timer->exists)
        syscall(SYS_timer_settime, timer->id, 0, &times, NULL);
}

void cpu_timer_delete(struct cpu_timer *timer)
{
    if (!timer->exists)
        return;
    syscall(SYS_timer_delete, timer->id);
    timers.count--;
    timer->exists = false;
}

bool cpu_timer_raised(const siginfo_t *signal)
{
    return signal->si_code == SI_TIMER && signal->si_ptr == &timers;
}

void cpu_timers_forget(void)
{
    timers.count = timers.granted = 0;
}
