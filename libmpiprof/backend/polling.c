#include "libmpiprof/backend/polling.h"

#include "common/core/control/control.h"
#include "common/core/module.h"
#include "libmpiprof/backend/thread_data.h"

#include <string.h>

/* All of these are in clock reads, which are about 10 ns. */

/* What a loop that only polls may spend between two polls, around one that is timed, and on a
 * timed look at the clock. */
enum { READS_PER_POLL = 8, READS_PER_PYTHON_POLL = 96 };
enum { READS_AROUND_TIMED_POLL = 16, READS_PER_TIMED_QUERY = 24, READS_AFTER_YIELD = 16 };

/* What a spin does not spend of that is carried on, up to this, since its rounds vary. */
enum { MOST_SPARE_READS = 128 };

/* The CPU time of going to sleep and waking, and the part of it that is outside the sleep's call.
 * Both grow as the caches cool. Then the shortest nap, by the kernel's timer slack. */
enum { READS_PER_NAP = 2048, READS_AFTER_TIMED_NAP = 1024 };
enum { MOST_COLD_READS = 32768, SLEEP_PER_COLD = 16, LEAST_NAP_READS = 3000 };

/* Longer than a round of polls between pieces of work; than an interrupt; and than a stall that a
 * virtual machine counts as CPU time. */
enum { STEADY_SPIN_READS = 20000, INTERRUPT_READS = 4000, STALL_READS = 50000 };

/* Short pauses that take more than this part of a spin are work. */
enum { SPIN_PER_INTERRUPT = 8 };

/* So are this many long ones in a row, however long the spin has been. Fewer may be an interrupt
 * and the cold caches after it. */
enum { PAUSES_IN_A_ROW_OF_WORK = 6 };

/* A spin that is not yet steady counts only if the time between its polls is too little to be of
 * any use: at most this part of all its time. */
enum { SPIN_PER_IDLE_TIME = 4 };

static uint64_t reads(uint64_t count)
{
    return count * clock_traits.read_cost_ticks;
}

/* What lay between two timed polls. */
struct interval {
    uint64_t useful_ticks;
    uint64_t off_cpu_ticks; /* of those */
    uint64_t asleep_ticks;
    uint64_t busy_ticks; /* on a CPU outside MPI, but not in our own code or a yield or nap */
    bool has_timed_naps;
    uint64_t polls;
    uint64_t allowed_ticks; /* of those, if it only spins */
};

static uint64_t outside_mpi_ticks(const struct ledger *ledger)
{
    return ledger->since_ticks - ledger->ticks[THREAD_MPI];
}

static void remember_site(struct poll_series *series, struct mpi_site_record *site)
{
    for (int index = 0; index < MOST_POLL_SITES; index++)
        if (series->sites[index].site == site)
            return;
    uint32_t module = site->label.place.module;
    series->sites[series->sites_seen++ % MOST_POLL_SITES] = (struct poll_site){
        site, site->timing.calls - 1,
        .allowed_reads = module_is_script(module) || strstr(module_path(module), "mpi4py")
                             ? READS_PER_PYTHON_POLL
                             : READS_PER_POLL};
}

/* The polls of a long gap get little more than they have lately needed. All of their allowance
 * together would hide a piece of work. */
static uint64_t allowance_ticks(const struct poll_series *series, const struct poll_site *site,
                                uint64_t polls)
{
    uint64_t full_ticks = reads(site->allowed_reads);
    uint64_t usual_ticks = min_u64(series->busy_per_poll_ticks * 3 / 2 + reads(1), full_ticks);
    return min_u64(polls, MOST_SKIPPED) * full_ticks +
           excess_u64(polls, MOST_SKIPPED) * usual_ticks;
}

/* A site's untimed polls are in useful work until its next timed one has priced them. */
static void count_polls(struct poll_series *series, struct interval *interval)
{
    for (struct poll_site *each = series->sites; each < series->sites + MOST_POLL_SITES; each++) {
        const struct mpi_site_record *site = each->site;
        if (!site)
            break;
        uint64_t polls = excess_u64(site->timing.calls, each->calls);
        uint64_t unpriced = excess_u64(site->timing.calls, site->sampled_timing.calls_accounted);
        interval->polls += polls;
        interval->allowed_ticks += allowance_ticks(series, each, polls) +
                                   min_u64(polls, unpriced) * site->sampled_timing.price_ticks;
        each->calls = site->timing.calls;
        each->has_polled = polls > 0;
    }
}

static struct interval measure_interval(struct poll_series *series, struct thread_record *thread)
{
    const struct ledger *ledger = &thread->ledger;
    struct interval interval = {
        .useful_ticks = excess_u64(ledger->ticks[THREAD_USEFUL], series->useful_ticks),
        /* A poll that yields the CPU comes back to cold caches. */
        .allowed_ticks = reads(READS_AROUND_TIMED_POLL) +
                         thread->wait.has_timed_query * reads(READS_PER_TIMED_QUERY) +
                         min_u64(series->poll_ticks / SLEEP_PER_COLD, reads(INTERRUPT_READS)),
    };
    interval.off_cpu_ticks = min_u64(off_cpu_since(ledger, series->off_cpu), interval.useful_ticks);
    const int waiting = THREAD_CPU_WAIT - THREAD_BLOCKED;
    interval.asleep_ticks =
        excess_u64(interval.off_cpu_ticks,
                   excess_u64(ledger->ticks[THREAD_CPU_WAIT], series->off_cpu.ticks[waiting]));
    uint64_t idle_ticks = max_u64(interval.off_cpu_ticks, thread->wait.idle_ticks);
    interval.busy_ticks = excess_u64(outside_mpi_ticks(ledger),
                                     series->outside_ticks + series->own_ticks + idle_ticks);
    interval.has_timed_naps = thread->wait.idle_ticks >= interval.asleep_ticks;
    count_polls(series, &interval);
    series->busy_per_poll_ticks = interval.busy_ticks / max_u64(interval.polls, 1);
    if (thread->wait.idle_ticks)
        interval.allowed_ticks += interval.polls * reads(READS_AFTER_YIELD);
    return interval;
}

static bool is_nap(const struct interval *interval)
{
    uint64_t naps = min_u64(interval->polls, interval->asleep_ticks / reads(LEAST_NAP_READS) + 1);
    return interval->asleep_ticks >= reads(LEAST_NAP_READS) / 4 &&
           interval->busy_ticks <=
               interval->allowed_ticks +
                   naps * reads(interval->has_timed_naps ? READS_AFTER_TIMED_NAP : READS_PER_NAP) +
                   min_u64(interval->asleep_ticks / SLEEP_PER_COLD, reads(MOST_COLD_READS));
}

/* A burst is a spin that is not known to be a wait, such as a short one between pieces of work. */
enum verdict { VERDICT_WAIT, VERDICT_BURST, VERDICT_WORK };

/* Whether the pauses so far are short enough to have been interrupts. A spin that has only begun is
 * interrupted as often as any, so it gets a start, unless work came before it. */
static bool survives_pause(struct poll_series *series, const struct wait_record *wait,
                           uint64_t pause_ticks, uint64_t off_cpu_ticks)
{
    bool has_start = !wait->has_worked && series->spun_ticks >= reads(INTERRUPT_READS);
    series->paused_ticks += pause_ticks;
    uint64_t spun_ticks = series->spun_ticks + (wait->has_spun ? off_cpu_ticks : 0);
    return pause_ticks <= reads(STALL_READS) &&
           series->paused_ticks <=
               spun_ticks / SPIN_PER_INTERRUPT + (has_start ? 2 * reads(INTERRUPT_READS) : 0);
}

static enum verdict judge(struct poll_series *series, const struct wait_record *wait,
                          const struct interval *interval, uint64_t poll_ticks)
{
    if (is_nap(interval)) {
        series->spun_ticks += poll_ticks + interval->useful_ticks;
        return VERDICT_WAIT;
    }
    /* Losing the CPU costs about as much of it as a nap does. */
    uint64_t switch_ticks = wait->has_spun && interval->off_cpu_ticks ? reads(READS_PER_NAP) : 0;
    uint64_t allowed_ticks = interval->allowed_ticks + series->spare_ticks;
    series->spare_ticks =
        min_u64(excess_u64(allowed_ticks, interval->busy_ticks), reads(MOST_SPARE_READS));
    uint64_t pause_ticks = excess_u64(interval->busy_ticks, allowed_ticks + switch_ticks);
    bool is_long = pause_ticks > interval->allowed_ticks + poll_ticks;
    series->pauses_in_a_row = is_long ? series->pauses_in_a_row + 1 : 0;
    if (series->pauses_in_a_row >= PAUSES_IN_A_ROW_OF_WORK ||
        (pause_ticks && !survives_pause(series, wait, pause_ticks, interval->off_cpu_ticks)))
        return VERDICT_WORK;
    bool is_steady = series->spun_ticks >= reads(STEADY_SPIN_READS) && (wait->has_spun || !is_long);
    /* Work loses its core as often as a spin does, so that shows nothing. */
    uint64_t unproven_ticks = wait->has_spun ? 0 : interval->off_cpu_ticks;
    series->spun_ticks +=
        poll_ticks + excess_u64(interval->useful_ticks, pause_ticks + unproven_ticks);
    series->busy_ticks += interval->busy_ticks;
    bool is_idle =
        !wait->has_worked && series->busy_ticks <= series->spun_ticks / SPIN_PER_IDLE_TIME;
    return is_steady || is_idle ? VERDICT_WAIT : VERDICT_BURST;
}

/* A thread that the program keeps only to drive MPI's progress waits for no rank. */
static bool does_no_work(const struct thread_record *thread, uint64_t but_for_ticks)
{
    enum { LIFE_PER_WORK = 100, READS_TO_START = 400000 };
    const struct ledger *ledger = &thread->ledger;
    uint64_t work_ticks =
        excess_u64(ledger->ticks[THREAD_USEFUL],
                   off_cpu_since(ledger, (struct off_cpu_mark){{0}}) + but_for_ticks);
    return thread->role == ROLE_APPLICATION &&
           work_ticks <
               (ledger->since_ticks - thread->origin_ticks) / LIFE_PER_WORK + reads(READS_TO_START);
}

/* Moves the interval to MPI, with the bursts before it. Returns how much that was. */
static uint64_t count_as_waiting(struct poll_series *series, struct thread *thread,
                                 struct interval interval, struct mpi_site_record *site)
{
    struct ledger *ledger = &thread->record->ledger;
    uint64_t ticks = interval.useful_ticks + series->burst_ticks;
    uint64_t off_cpu_ticks = min_u64(off_cpu_since(ledger, series->off_cpu_before_bursts), ticks);
    if (interval.asleep_ticks && does_no_work(thread->record, ticks - off_cpu_ticks))
        ticks -= off_cpu_ticks;
    else if (off_cpu_ticks)
        off_cpu_move(ledger, series->off_cpu_before_bursts, THREAD_MPI, off_cpu_ticks);
    ticks = ledger_move(ledger, THREAD_USEFUL, THREAD_MPI, ticks);
    site->timing.ticks += ticks;
    SITE_NOTE_CALLER(site, SITE_MPI);
    uint64_t on_cpu_ticks = excess_u64(interval.useful_ticks, interval.off_cpu_ticks);
    for (struct poll_site *each = series->sites; each < series->sites + MOST_POLL_SITES; each++)
        if (each->has_polled)
            untimed_settle_otherwise(&each->site->sampled_timing, &each->site->timing, ledger,
                                     interval.asleep_ticks ? 0 : on_cpu_ticks);
    traffic_add_time(thread, series->traffic, ticks);
    series->burst_ticks = 0;
    return ticks;
}

static void forget_spin(struct poll_series *series, struct wait_record *wait)
{
    series->spun_ticks = series->paused_ticks = series->spare_ticks = series->busy_ticks =
        series->burst_ticks = 0;
    series->pauses_in_a_row = 0;
    wait->has_spun = false;
}

/* Returns the time that it has moved to MPI. */
static uint64_t follow_series(struct poll_series *series, struct thread *thread,
                              struct mpi_site_record *site, uint64_t poll_ticks)
{
    struct wait_record *wait = &thread->record->wait;
    struct interval interval = measure_interval(series, thread->record);
    switch (judge(series, wait, &interval, poll_ticks)) {
    case VERDICT_WAIT:
        wait->has_worked = false;
        wait->has_spun = true;
        return count_as_waiting(series, thread, interval, site);
    case VERDICT_BURST:
        wait->has_spun = !wait->has_worked;
        series->burst_ticks += interval.useful_ticks;
        return 0;
    default:
        forget_spin(series, wait);
        wait->has_worked = true;
        return 0;
    }
}

static void begin_interval(struct poll_series *series, struct thread_record *thread)
{
    const struct ledger *ledger = &thread->ledger;
    series->outside_ticks = outside_mpi_ticks(ledger);
    series->useful_ticks = ledger->ticks[THREAD_USEFUL];
    series->off_cpu = off_cpu_mark_of(ledger);
    if (!series->burst_ticks)
        series->off_cpu_before_bursts = series->off_cpu;
    series->run = thread->run;
    thread->wait.idle_ticks = 0;
    thread->wait.has_timed_query = false;
    /* Our own work since the poll returned. It is bounded, as the thread may have lost its CPU. */
    series->own_ticks =
        min_u64(excess_u64(clock_ticks(), ledger->since_ticks), reads(INTERRUPT_READS));
}

void polling_note_miss(const struct call *call, struct wait_target target,
                       const struct traffic_key *traffic)
{
    struct thread_data *data = thread_data_of(call->thread);
    if (!data)
        return;
    struct poll_series *series = &data->polls;
    struct wait_record *wait = &call->thread->record->wait;
    remember_site(series, call->site);
    series->traffic = traffic;
    bool is_first = wait->polling_since_ticks != series->start_ticks ||
                    series->run != call->thread->record->run;
    uint64_t ticks = call->ticks;
    if (is_first) {
        series->start_ticks = wait->polling_since_ticks;
        wait->has_worked = false;
        forget_spin(series, wait);
        count_polls(series, &(struct interval){0});
    } else {
        ticks += follow_series(series, call->thread, call->site, call->ticks);
    }
    /* Only the second poll of a series shows that the first began a spin. */
    if (wait->has_spun && series->is_at_first && series->record &&
        series->record->ticks >= series->poll_ticks) {
        series->record->ticks -= series->poll_ticks;
        ticks += series->poll_ticks;
    }
    series->record = waits_add_polls(call, target, wait->has_spun, ticks);
    series->is_at_first = is_first;
    series->target = target;
    series->poll_ticks = call->ticks;
    begin_interval(series, call->thread->record);
}

void polling_end_series(struct thread *thread, struct mpi_site_record *site)
{
    struct thread_record *record = thread->record;
    struct thread_data *data = thread_data_of(thread);
    struct poll_series *series = data ? &data->polls : NULL;
    if (series && series->start_ticks == record->wait.polling_since_ticks &&
        series->run == record->run && !profiling_is_stopped) {
        remember_site(series, site);
        ledger_bring_to_now(&record->ledger);
        uint64_t ticks = follow_series(series, thread, site, 0);
        if (ticks) {
            waits_add_polls(&(struct call){.thread = thread, .site = site}, series->target, true,
                            ticks);
            /* A series is seen only from its first timed poll. */
            site->timing.calls_to_skip = 0;
        }
    }
    record->wait.polling_since_ticks = 0;
}
