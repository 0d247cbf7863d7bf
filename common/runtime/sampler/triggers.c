#include "common/runtime/sampler/triggers.h"

#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/runtime/kernel/kernel_events.h"
#include "common/runtime/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { USUAL_TICK_NS = 4000000 };

static struct {
    uint64_t period_ns;
    uint64_t tick_ns;
    size_t page_bytes;
    const struct kernel_event *clock; /* NULL: a CPU timer serves */
    const struct kernel_event *event;
    uint64_t event_period;
} plan;

/* Before Linux 5.10, a CPU timer could fire inside a system call, which then failed with EINTR. */
static bool timers_spare_system_calls(void)
{
    struct utsname system;
    char *after_major;
    uname(&system);
    long major = strtol(system.release, &after_major, 10);
    return major > 5 || (major == 5 && strtol(after_major + 1, NULL, 10) >= 10);
}

/* NULL if the event can be sampled, or else why not. */
static const char *try_event(const struct kernel_event *event, uint64_t period)
{
    int descriptor = kernel_event_open(
        event, (struct perf_event_attr){.sample_period = period, .disabled = 1}, 0);
    if (descriptor < 0)
        return kernel_event_problem(errno);
    close(descriptor);
    return NULL;
}

static void choose_clock(void)
{
    bool outruns_tick = plan.period_ns < min_u64(plan.tick_ns, USUAL_TICK_NS);
    if (!outruns_tick && timers_spare_system_calls())
        return;
    const struct kernel_event *clock = kernel_event_named("cpu-clock");
    const char *problem = try_event(clock, plan.period_ns);
    if (!problem)
        plan.clock = clock;
    else if (outruns_tick)
        message_for_job("MPIPROF_SAMPLE_RATE needs a perf event (%s); sampling at the kernel's "
                        "tick, %d times a second.",
                        problem, (int)(NS_PER_S / plan.tick_ns));
}

static void choose_event(void)
{
    const struct kernel_event *event = kernel_event_named(setting_value(SETTING_SAMPLE_EVENT));
    if (!event)
        return;
    uint64_t asked = setting_number(SETTING_SAMPLE_PERIOD);
    plan.event_period = asked ? asked : event->sample_period;
    const char *problem = try_event(event, plan.event_period);
    if (!problem) {
        plan.event = event;
        return;
    }
    char reason[200] = "";
    text_append(reason, sizeof reason, "%s cannot be sampled (%s)", event->name, problem);
    message_for_job("%s; only time is sampled.", reason);
    source_note("sample event", SOURCE_UNAVAILABLE, reason);
}

void triggers_choose(struct sampling_record *chosen)
{
    struct timespec tick = {.tv_nsec = USUAL_TICK_NS};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    plan.tick_ns = (uint64_t)tick.tv_nsec;
    plan.period_ns = NS_PER_S / setting_number(SETTING_SAMPLE_RATE);
    plan.page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    choose_clock();
    choose_event();

    chosen->period_ns = plan.period_ns;
    chosen->event_period = plan.event_period;
    text_copy(chosen->clock, sizeof chosen->clock, plan.clock ? "user" : "cpu");
    text_copy(chosen->event, sizeof chosen->event, plan.event ? plan.event->name : "");
}

static struct timespec duration(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

/* By system call, as glibc has no way to name the clock of a thread that it did not start. */
static bool arm_timer(struct triggers *triggers, pid_t thread)
{
    enum { PER_THREAD_SCHEDULER_CLOCK = 6 };
    clockid_t clock = (clockid_t)(~(unsigned)thread << 3 | PER_THREAD_SCHEDULER_CLOCK);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = thread;
    event.sigev_value.sival_ptr = triggers;
    triggers->has_timer = syscall(SYS_timer_create, clock, &event, &triggers->timer) == 0;

    /* The kernel looks at the timer once a tick. With this first delay, even a thread that lives
     * for less than a period has its fair chance of a sample. */
    uint64_t first_ns =
        1 + hash_add(clock_ticks(), 0) % (1 + excess_u64(plan.period_ns, plan.tick_ns));
    struct itimerspec times = {duration(plan.period_ns), duration(first_ns)};
    return triggers->has_timer && syscall(SYS_timer_settime, triggers->timer, 0, &times, NULL) == 0;
}

/* Leaves the descriptor open, so that the thread's next event gets another number. */
static bool arm_perf(struct perf_trigger *trigger, const struct kernel_event *event,
                     uint64_t period, pid_t thread)
{
    int descriptor =
        kernel_event_open(event, (struct perf_event_attr){.sample_period = period}, thread);
    if (descriptor < 0)
        return false;
    trigger->closed_descriptor = descriptor;
    void *page = mmap(NULL, plan.page_bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    if (page == MAP_FAILED) {
        close(descriptor);
        return false;
    }
    trigger->page = page;
    return fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) == 0 &&
           fcntl(descriptor, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           fcntl(descriptor, F_SETFL, O_ASYNC) == 0;
}

bool triggers_arm(struct triggers *triggers, pid_t thread)
{
    bool has_clock = plan.clock ? arm_perf(&triggers->clock, plan.clock, plan.period_ns, thread)
                                : arm_timer(triggers, thread);
    bool has_event =
        !plan.event || arm_perf(&triggers->event, plan.event, plan.event_period, thread);
    if (triggers->clock.page)
        close(triggers->clock.closed_descriptor);
    if (triggers->event.page)
        close(triggers->event.closed_descriptor);
    return has_clock && has_event;
}

void triggers_disarm(struct triggers *triggers)
{
    if (triggers->has_timer)
        syscall(SYS_timer_delete, triggers->timer);
    if (triggers->clock.page)
        munmap(triggers->clock.page, plan.page_bytes);
    if (triggers->event.page)
        munmap(triggers->event.page, plan.page_bytes);
    *triggers = (struct triggers){0};
}

static bool comes_from(const struct perf_trigger *trigger, const siginfo_t *signal)
{
    return trigger->page && signal->si_code == POLL_IN &&
           signal->si_fd == trigger->closed_descriptor;
}

struct sample_weight triggers_weigh(const struct triggers *triggers, const siginfo_t *signal)
{
    if (triggers->has_timer && signal->si_code == SI_TIMER && signal->si_ptr == triggers)
        return (struct sample_weight){
            .samples = 1, .time_ns = plan.period_ns * (1 + (uint64_t)signal->si_overrun)};
    if (comes_from(&triggers->clock, signal))
        return (struct sample_weight){.samples = 1, .time_ns = plan.period_ns};
    if (comes_from(&triggers->event, signal))
        return (struct sample_weight){.event_samples = 1, .events = plan.event_period};
    return (struct sample_weight){0};
}
