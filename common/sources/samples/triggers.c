#include "common/sources/samples/triggers.h"

#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/sources/samples/plan.h"

#include <stdatomic.h>
#include <sys/resource.h>

enum {
    /* Each perf event takes one of the process's mappings. */
    MOST_OPTIONAL_CLOCKS = 1024,
    /* A perf event adds to every context switch, so a thread must run this long between them. */
    LEAST_RUN_NS = 200000,
    /* Opening an event costs as much as starting a thread, so few threads get one at once. */
    FIRST_EARLY_CLOCKS = 16,
    EARLY_CLOCK_INTERVAL_NS = 10000000,
    LEAST_PERIODS_PER_REVIEW = 4,
    MOST_PERIODS_PER_REVIEW = 256,
    LEAST_TRUSTED_PERIODS = 48,
    MOST_TRUSTED_PERIODS = 1024,
    PERIODS_PER_LATE_WATCH = 32,
    TICKS_PER_SEARCH = 32,
    EVERY_TICK_NS = 100000,
};

/* From 3/4 to 5/4 of the usual one. Steps of the golden ratio cover that range evenly. */
static uint64_t draw_period_ns(struct triggers *triggers)
{
    triggers->random += GOLDEN_MULTIPLIER;
    return triggers->period_ns * 3 / 4 + (triggers->period_ns / 2 * (triggers->random >> 48) >> 16);
}

static bool open_clock(struct triggers *triggers, uint64_t period_ns)
{
    bool has_room = sample_plan.needs_clock || triggers->clock.page ||
                    perf_triggers_count() < MOST_OPTIONAL_CLOCKS;
    return sample_plan.clock && has_room &&
           perf_trigger_open(&triggers->clock, sample_plan.clock, period_ns, triggers->thread,
                             &triggers->event);
}

/* An event's signal counts as missed when it is this late. */
static uint64_t slack_ns(const struct triggers *triggers)
{
    return triggers->clock.period / 4;
}

/* Unless every tick is wanted, the timer fires only if the event's next signal fails to come. */
static void await_missed_signal(struct triggers *triggers)
{
    if (sample_plan.needs_clock && !triggers->ticks_to_search)
        cpu_timer_set(&triggers->timer, triggers->clock.period + slack_ns(triggers), EVERY_TICK_NS);
}

static void follow_clock(struct triggers *triggers)
{
    if (!open_clock(triggers, draw_period_ns(triggers)) || triggers->follows_clock)
        return;
    triggers->follows_clock = true;
    triggers->trusts_ticks_until_ns = 0;
    if (!triggers->resumes_check)
        tick_check_begin_round(&triggers->check);
    triggers->resumes_check = false;
    cpu_timer_set(&triggers->timer, 1, EVERY_TICK_NS);
}

static void follow_timer(struct triggers *triggers)
{
    /* The kernel looks at the timer once a tick. With this first delay, even a thread that lives
     * for less than a period has its fair chance of a sample. */
    uint64_t first_ns =
        1 + triggers->random % (1 + excess_u64(triggers->period_ns, sample_plan.tick_ns));
    cpu_timer_set(&triggers->timer, first_ns, triggers->period_ns);
    triggers->follows_clock = false;
    triggers->ticks_to_search = 0;
}

static bool may_open_clock_early(void)
{
    static _Atomic uint64_t paid_until_ns;
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC), paid_ns = paid_until_ns;
    return paid_ns < now_ns + (uint64_t)FIRST_EARLY_CLOCKS * EARLY_CLOCK_INTERVAL_NS &&
           atomic_compare_exchange_strong(&paid_until_ns, &paid_ns,
                                          max_u64(paid_ns, now_ns) + EARLY_CLOCK_INTERVAL_NS);
}

/* A thread that is asleep at every tick gets no signal from its timer. A slow event shows that. */
static void watch_for_missed_ticks(struct triggers *triggers)
{
    uint64_t periods = triggers->trusts_ticks_until_ns ? PERIODS_PER_LATE_WATCH : 3;
    if (sample_plan.clock && may_open_clock_early())
        open_clock(triggers, periods * max_u64(triggers->period_ns, sample_plan.tick_ns));
}

/* The time of a pause is no part of the thread's age. */
static void take_up_history(struct triggers *triggers, pid_t thread)
{
    uint64_t now_ns = cpu_time_ns(thread);
    if (triggers->paused_thread != thread || now_ns < triggers->counted_until_ns)
        *triggers = (struct triggers){.period_ns = sample_plan.period_ns};
    uint64_t pause_ns = now_ns - triggers->counted_until_ns;
    triggers->counted_until_ns = now_ns;
    triggers->armed_at_ns += pause_ns;
    triggers->reviewed_at_ns += pause_ns;
    triggers->checked_at_ns += pause_ns;
    if (triggers->trusts_ticks_until_ns)
        triggers->trusts_ticks_until_ns += pause_ns;
    triggers->thread = thread;
    triggers->paused_thread = 0;
    triggers->random = hash_add(clock_real_ticks(), 0);
}

bool triggers_arm(struct triggers *triggers, pid_t thread)
{
    take_up_history(triggers, thread);
    if (sample_plan.has_timer && !cpu_timer_create(&triggers->timer, thread))
        return false;
    bool has_event =
        !sample_plan.event || perf_trigger_open(&triggers->event, sample_plan.event,
                                                sample_plan.event_period, thread, &triggers->clock);
    if (sample_plan.needs_clock)
        follow_clock(triggers);
    else
        watch_for_missed_ticks(triggers);
    if (triggers->follows_clock)
        await_missed_signal(triggers);
    else
        follow_timer(triggers);
    triggers->counted_until_ns = cpu_time_ns(thread);
    return has_event && (triggers->follows_clock || triggers->timer.exists);
}

static void close_all(struct triggers *triggers)
{
    cpu_timer_delete(&triggers->timer);
    perf_trigger_close(&triggers->clock);
    perf_trigger_close(&triggers->event);
}

void triggers_disarm(struct triggers *triggers)
{
    close_all(triggers);
    *triggers = (struct triggers){0};
}

void triggers_pause(struct triggers *triggers)
{
    if (!triggers->thread)
        return;
    close_all(triggers);
    triggers->counted_until_ns = max_u64(triggers->counted_until_ns, cpu_time_ns(triggers->thread));
    triggers->paused_thread = triggers->thread;
    triggers->thread = 0;
    /* It starts again on the timer, which is fair to a stretch that is shorter than a period. */
    triggers->resumes_check |= triggers->follows_clock;
    triggers->follows_clock = false;
    triggers->kernel_ns = triggers->switches_at_review = triggers->ticks_to_search = 0;
}

bool triggers_raised(const siginfo_t *signal)
{
    return cpu_timer_raised(signal) || signal->si_code == POLL_IN;
}

/* Reviews grow rarer, but the time between two stays a small part of the thread's life. */
static bool is_review_due(const struct triggers *triggers, uint64_t now_ns)
{
    uint64_t period_ns = max_u64(triggers->period_ns, USUAL_TICK_NS);
    uint64_t interval_ns = min_u64((triggers->reviewed_at_ns - triggers->armed_at_ns) / 8,
                                   MOST_PERIODS_PER_REVIEW * period_ns);
    return sample_plan.clock && now_ns >= triggers->trusts_ticks_until_ns &&
           now_ns - triggers->reviewed_at_ns >=
               max_u64(interval_ns, LEAST_PERIODS_PER_REVIEW * period_ns);
}

/* Chooses between the timer and the event, and gives the event a new period. */
static void review(struct triggers *triggers, uint64_t now_ns)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    uint64_t switches = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    uint64_t since_ns = triggers->switches_at_review ? now_ns - triggers->reviewed_at_ns : now_ns;
    if (sample_plan.needs_clock ||
        (switches - triggers->switches_at_review) * LEAST_RUN_NS < since_ns) {
        follow_clock(triggers);
    } else {
        perf_trigger_close(&triggers->clock);
        if (triggers->follows_clock)
            follow_timer(triggers);
    }
    triggers->resumes_check = false;
    triggers->switches_at_review = switches;
    triggers->reviewed_at_ns = now_ns;
}

/* For a quarter of the thread's CPU time so far, which bounds the error if the program starts a
 * loop meanwhile that the ticks misjudge. */
static void extend_trust(struct triggers *triggers, uint64_t now_ns)
{
    uint64_t period_ns = max_u64(triggers->period_ns, sample_plan.tick_ns);
    uint64_t trusted_ns =
        max_u64((now_ns - triggers->armed_at_ns) / 4, LEAST_TRUSTED_PERIODS * period_ns);
    triggers->trusts_ticks_until_ns =
        min_u64(now_ns + trusted_ns, triggers->checked_at_ns + MOST_TRUSTED_PERIODS * period_ns);
}

/* Goes back to the timer. */
static void trust_ticks(struct triggers *triggers, uint64_t now_ns)
{
    triggers->checked_at_ns = now_ns;
    extend_trust(triggers, now_ns);
    uint64_t period_ns = max_u64(triggers->period_ns, sample_plan.tick_ns);
    if (!open_clock(triggers, PERIODS_PER_LATE_WATCH * period_ns))
        perf_trigger_close(&triggers->clock);
    follow_timer(triggers);
}

/* A new loop would move the ticks to other places. While they stay, the last check holds. */
static void watch_trusted_tick(struct triggers *triggers, uint64_t now_ns,
                               const struct interrupted_code *code)
{
    if (!triggers->trusts_ticks_until_ns)
        return;
    tick_check_add(&triggers->check, true, code->follows_system_call ? NULL : code, 1);
    if (now_ns < triggers->trusts_ticks_until_ns)
        return;
    triggers->trusts_ticks_until_ns = 0;
    if (tick_check_still_holds(&triggers->check))
        extend_trust(triggers, now_ns);
}

static uint64_t take_kernel_ns(struct triggers *triggers)
{
    uint64_t kernel_ns = triggers->kernel_ns;
    triggers->kernel_ns = 0;
    return kernel_ns;
}

/* Of the time since the last signal, one period is the interrupted code's. Any more periods ended
 * in the kernel, where the event raises no signal. */
static uint64_t weigh_clock(struct triggers *triggers, uint64_t elapsed_ns,
                            const struct interrupted_code *code)
{
    uint64_t period_ns = triggers->clock.period;
    if (!triggers->timer.exists)
        return period_ns;
    uint64_t periods = max_u64(1, (elapsed_ns + period_ns / 2) / period_ns);
    uint64_t own_ns = elapsed_ns / periods;
    tick_check_add(&triggers->check, false, code, 1);
    tick_check_add(&triggers->check, false, NULL, periods - 1);
    triggers->kernel_ns += elapsed_ns - own_ns;
    if (triggers->kernel_ns && !triggers->ticks_to_search) {
        triggers->ticks_to_search = TICKS_PER_SEARCH;
        cpu_timer_set(&triggers->timer, 1, EVERY_TICK_NS);
    }
    return own_ns;
}

/* Time in the kernel is put on the next tick that finds the thread there. */
static void weigh_tick_in_search(struct triggers *triggers, uint64_t now_ns,
                                 const struct interrupted_code *code, struct weighing *weighing)
{
    uint64_t period_ns = triggers->clock.period;
    uint64_t missed_ns =
        excess_u64(now_ns, triggers->counted_until_ns + slack_ns(triggers)) / period_ns * period_ns;
    triggers->counted_until_ns += missed_ns;
    triggers->kernel_ns += missed_ns;
    tick_check_add(&triggers->check, false, NULL, missed_ns / period_ns);

    /* A page fault leaves no mark in the registers, but its tick does not count as the user's. */
    uint64_t user_ticks_ns = cpu_user_ticks_ns();
    bool was_in_kernel = code->follows_system_call ||
                         user_ticks_ns - triggers->user_ticks_ns < sample_plan.tick_ns / 2;
    triggers->user_ticks_ns = user_ticks_ns;
    /* One signal comes for all the ticks of a long system call. */
    tick_check_add(&triggers->check, true, was_in_kernel ? NULL : code,
                   was_in_kernel ? max_u64(1, missed_ns / sample_plan.tick_ns) : 1);
    if (was_in_kernel)
        weighing->weight.time_ns = take_kernel_ns(triggers);
    if (was_in_kernel || !triggers->ticks_to_search) {
        triggers->ticks_to_search = TICKS_PER_SEARCH;
    } else if (--triggers->ticks_to_search == 0) {
        /* No tick found it there. A little time is most likely that of interrupts, which belongs to
         * whatever was running. */
        bool is_little = triggers->kernel_ns < TICKS_PER_SEARCH * sample_plan.tick_ns / 8;
        *(is_little ? &weighing->weight.time_ns : &weighing->unplaced_ns) =
            take_kernel_ns(triggers);
        await_missed_signal(triggers);
    }
}

/* The event takes up a new period at its next review. */
static void follow_plan(struct triggers *triggers, uint64_t now_ns)
{
    uint64_t period_ns = sample_plan_period_ns(excess_u64(now_ns, triggers->armed_at_ns));
    if (period_ns == triggers->period_ns)
        return;
    triggers->period_ns = period_ns;
    if (!triggers->follows_clock)
        follow_timer(triggers);
}

/* Of a signal that came from the timer or from the clock. */
static void weigh_time(struct triggers *triggers, const siginfo_t *signal,
                       const struct interrupted_code *code, struct weighing *weighing)
{
    bool is_tick = cpu_timer_raised(signal);
    uint64_t now_ns = cpu_time_ns(0), *time_ns = &weighing->weight.time_ns;
    uint64_t elapsed_ns = excess_u64(now_ns, triggers->counted_until_ns);
    weighing->cpu_ns = now_ns;
    if (triggers->follows_clock && is_tick) {
        weigh_tick_in_search(triggers, now_ns, code, weighing);
        return;
    }
    if (triggers->follows_clock) {
        *time_ns = weigh_clock(triggers, elapsed_ns, code);
        /* It was blocked until now, and the signals that are missing fell in that time. */
        *time_ns += code->follows_system_call ? take_kernel_ns(triggers) : 0;
    } else if (is_tick) {
        *time_ns =
            triggers->period_ns * (1 + (uint64_t)signal->si_overrun) + take_kernel_ns(triggers);
        watch_trusted_tick(triggers, now_ns, code);
    } else if (elapsed_ns > triggers->clock.period - slack_ns(triggers)) {
        *time_ns = elapsed_ns;
        follow_timer(triggers); /* afresh, or it would count that time again */
        triggers->trusts_ticks_until_ns = 0;
        review(triggers, now_ns);
    } else {
        return;
    }
    triggers->counted_until_ns = now_ns;
    follow_plan(triggers, now_ns);
    if (triggers->follows_clock && !sample_plan.needs_clock && tick_check_passes(&triggers->check))
        trust_ticks(triggers, now_ns);
    else if (triggers->resumes_check || is_review_due(triggers, now_ns))
        review(triggers, now_ns);
    if (triggers->follows_clock)
        await_missed_signal(triggers);
}

struct weighing triggers_weigh(struct triggers *triggers, const siginfo_t *signal,
                               const struct interrupted_code *code)
{
    struct weighing weighing = {0};
    if (perf_trigger_raised(&triggers->event, signal))
        weighing.weight =
            (struct sample_weight){.event_samples = 1, .events = sample_plan.event_period};
    else if (perf_trigger_raised(&triggers->clock, signal) ||
             (triggers->timer.exists && cpu_timer_raised(signal)))
        weigh_time(triggers, signal, code, &weighing);
    weighing.weight.samples = weighing.weight.time_ns > 0;
    return weighing;
}
