#include "common/sources/samples/plan.h"

#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/source.h"
#include "common/sources/samples/kernel_support.h"

struct sample_plan sample_plan;

/* A long run has samples to spare, and its bins are wider. The later rates are prime, so that the
 * timer does not keep to every second or fourth tick. */
static const struct {
    uint64_t from_s, per_s;
} default_rates[] = {{0, 250}, {2, 127}, {6, 61}, {18, 31}, {54, 17}};

uint64_t sample_plan_period_ns(uint64_t sampled_ns)
{
    size_t index = COUNT_OF(default_rates) - 1;
    while (sampled_ns / NS_PER_S < default_rates[index].from_s)
        index--;
    return sample_plan.slows_down ? NS_PER_S / default_rates[index].per_s : sample_plan.period_ns;
}

static const char *choose_clock(void)
{
    static char reason[sizeof((struct source_record *)0)->reason];
    const struct kernel_event *clock = kernel_event_named("cpu-clock");
    const char *problem = kernel_sampling_problem(clock, sample_plan.period_ns);
    bool outruns_tick = sample_plan.period_ns < min_u64(sample_plan.tick_ns, USUAL_TICK_NS);
    sample_plan.has_timer = kernel_timers_spare_system_calls();
    sample_plan.clock = problem ? NULL : clock;
    sample_plan.needs_clock = !problem && (outruns_tick || !sample_plan.has_timer);
    if (!problem)
        return NULL;
    reason[0] = '\0';
    if (!sample_plan.has_timer) {
        text_append(reason, sizeof reason,
                    "this kernel's CPU timers can interrupt system calls, so sampling needs a perf "
                    "event (%s)",
                    problem);
        return reason;
    }
    if (outruns_tick)
        message_for_job("MPIPROF_SAMPLE_RATE needs a perf event (%s); sampling at the kernel's "
                        "tick, %d times a second.",
                        problem, (int)(NS_PER_S / sample_plan.tick_ns));
    text_append(reason, sizeof reason,
                "it needs a perf event (%s). Samples fall on the kernel's ticks, which can miss "
                "parts of a loop that is paced by the clock",
                problem);
    source_note("random sampling", SOURCE_UNAVAILABLE, reason);
    return NULL;
}

static void choose_event(void)
{
    const struct kernel_event *event = kernel_event_named(setting_value(SETTING_SAMPLE_EVENT));
    if (!event)
        return;
    uint64_t asked = setting_number(SETTING_SAMPLE_PERIOD);
    sample_plan.event_period = asked ? asked : event->sample_period;
    const char *problem = kernel_sampling_problem(event, sample_plan.event_period);
    if (!problem) {
        sample_plan.event = event;
        return;
    }
    char reason[200] = "";
    text_append(reason, sizeof reason, "%s cannot be sampled (%s)", event->name, problem);
    message_for_job("%s; only time is sampled.", reason);
    source_note("sample event", SOURCE_UNAVAILABLE, reason);
}

const char *sample_plan_make(void)
{
    struct timespec tick = {.tv_nsec = USUAL_TICK_NS};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    uint64_t asked = setting_number(SETTING_SAMPLE_RATE);
    /* A trace's critical path is made of short pieces, however long the run is. */
    sample_plan =
        (struct sample_plan){.period_ns = NS_PER_S / (asked ? asked : default_rates->per_s),
                             .slows_down = !asked && !setting_is(SETTING_TRACE, "on"),
                             .tick_ns = (uint64_t)tick.tv_nsec};
    const char *problem = choose_clock();
    if (!problem)
        choose_event();
    return problem;
}

void sample_plan_describe(struct sampling_record *record)
{
    record->period_ns = sample_plan.period_ns;
    record->longest_period_ns = sample_plan_period_ns(UINT64_MAX);
    record->event_period = sample_plan.event_period;
    text_copy(record->clock, sizeof record->clock, sample_plan.has_timer ? "cpu" : "user");
    text_copy(record->event, sizeof record->event,
              sample_plan.event ? sample_plan.event->name : "");
}
