#include "common/sources/timeline/state_rows.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/timeline/states.h"

#include <string.h>

/* Up to its last switch or check, so that a hang is not mixed with what came before it. */
static void add_until_last_sign(struct bins *bins, const struct thread_record *thread,
                                struct binned_states *binned)
{
    const struct ledger *ledger = &thread->ledger;
    uint64_t checked_ticks = ledger->state == THREAD_USEFUL ? ledger->off_cpu.checked_ticks : 0;
    uint64_t ticks = max_u64(max_u64(ledger->since_ticks, checked_ticks), binned->until_ticks);
    uint64_t totals[THREAD_STATE_COUNT];
    memcpy(totals, ledger->ticks, sizeof totals);
    totals[ledger->state % THREAD_STATE_COUNT] += thread_open_ticks(thread, ticks);
    /* The end of an unfinished run adds the time since the last check to this. */
    totals[THREAD_UNKNOWN] =
        min_u64(totals[THREAD_UNKNOWN],
                thread->at_run_start_ticks[THREAD_UNKNOWN] + binned->ticks[THREAD_UNKNOWN]);
    if (ticks < bins->process->run_end_ticks)
        states_add(bins, thread, binned, totals, ticks);
}

void states_add_last(struct bins_copy *copy)
{
    const struct process_record *process = copy->reader->process;
    FOR_EACH_RECORD (thread_record, thread, copy->reader, RECORD_THREAD) {
        struct binned_states binned = thread->binned;
        binned.until_ticks = min_u64(binned.until_ticks, process->run_end_ticks);
        add_until_last_sign(&copy->bins, thread, &binned);
        if (thread->origin_ticks <= process->run_end_ticks)
            states_add(&copy->bins, thread, &binned, thread->at_run_end_ticks,
                       process->run_end_ticks);
    }
}

static void add_values(const struct bins_copy *copy, size_t subject, uint64_t sums[MOST_BINS])
{
    const uint64_t *values = copy_values(copy, subject);
    for (size_t bin = 0; bin < MOST_BINS; bin++)
        sums[bin] = sum_u64(sums[bin], values[bin]);
}

void states_find_profiled(const struct bins_copy *copy, uint64_t ticks[MOST_BINS])
{
    memset(ticks, 0, MOST_BINS * sizeof *ticks);
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        add_values(copy, series_of_state(GROUP_MAIN, state), ticks);
}

/* Stands beside the groups. */
enum { WITHOUT_LEDGER = GROUP_COUNT };

struct totals {
    uint64_t state_ns[GROUP_COUNT + 1][TIME_STATE_COUNT];
    uint64_t useful_ns[MOST_THREAD_SERIES + 1];
};

static void find_totals(const struct state_reader *reader, struct totals *totals)
{
    FOR_EACH_ROW (thread_state_row, row, reader->profile, ROWS_THREAD_STATES) {
        int state = state_named(row->state);
        if (row->rank != reader->process->rank || state >= TIME_STATE_COUNT || row->time_ns <= 0)
            continue;
        const struct thread_record *thread =
            table_find(&reader->threads, (uint64_t)row->thread + 1);
        uint64_t *ns = &totals->state_ns[thread ? (int)group_of(thread) : WITHOUT_LEDGER][state];
        *ns = sum_u64(*ns, (uint64_t)row->time_ns);
        ns = &totals->useful_ns[min_u64(thread ? thread->number : UINT32_MAX, MOST_THREAD_SERIES)];
        *ns = sum_u64(*ns, state == THREAD_USEFUL ? (uint64_t)row->time_ns : 0);
    }
}

/* A worker is idle before it is created, and after it has exited. */
static void add_absent_workers(const struct bins_copy *copy, const uint64_t profiled[MOST_BINS],
                               uint64_t idle[MOST_BINS])
{
    add_values(copy, series_of_state(GROUP_WORKERS, THREAD_ABSENT), idle);
    FOR_EACH_RECORD (thread_record, thread, copy->reader, RECORD_THREAD) {
        uint64_t left_ticks = excess_u64(thread->origin_ticks, copy->bins.process->run_start_ticks);
        for (size_t bin = 0; group_of(thread) == GROUP_WORKERS && left_ticks && bin < MOST_BINS;
             bin++) {
            idle[bin] = sum_u64(idle[bin], min_u64(left_ticks, profiled[bin]));
            left_ticks = excess_u64(left_ticks, profiled[bin]);
        }
    }
}

static bool is_empty(const uint64_t values[MOST_BINS])
{
    static const uint64_t zeros[MOST_BINS];
    return memcmp(values, zeros, sizeof zeros) == 0;
}

static void add_state(const struct bins_copy *copy, int group, int state, uint64_t total_ns,
                      const uint64_t profiled[MOST_BINS])
{
    uint64_t weights[MOST_BINS] = {0}, shares[MOST_BINS];
    add_values(copy, group == WITHOUT_LEDGER ? SERIES_SAMPLED : series_of_state(group, state),
               weights);
    if (group == GROUP_WORKERS && state == THREAD_IDLE)
        add_absent_workers(copy, profiled, weights);
    copy_divide(copy, total_ns, is_empty(weights) ? profiled : weights, 0, shares);
    for (size_t bin = 0; bin < MOST_BINS; bin++) {
        struct bin_keys keys = copy_bin_keys(copy, bin, 0);
        if (shares[bin])
            profile_add(copy->reader->profile, ROWS_TIMELINE_STATES,
                        &(struct timeline_state_row){
                            copy->bins.process->rank, group == GROUP_MAIN ? 0 : UNKNOWN,
                            state_names[state].name, keys.start_ns, keys.width_ns, shares[bin]});
    }
}

static void add_thread(const struct bins_copy *copy, uint32_t number, uint64_t total_ns)
{
    int64_t thread =
        number < MOST_THREAD_SERIES ? reader_thread_number(copy->reader, number) : UNKNOWN;
    uint64_t shares[MOST_COARSE_BINS];
    copy_divide(copy, total_ns, copy_values(copy, series_of_thread(number)), COARSE_BITS, shares);
    for (size_t bin = 0; bin < MOST_COARSE_BINS; bin++) {
        struct bin_keys keys = copy_bin_keys(copy, bin, COARSE_BITS);
        if (shares[bin])
            profile_add(copy->reader->profile, ROWS_TIMELINE_THREADS,
                        &(struct timeline_thread_row){copy->bins.process->rank, thread,
                                                      keys.start_ns, keys.width_ns, shares[bin]});
    }
}

void state_rows_add(struct bins_copy *copy)
{
    struct totals totals = {0};
    uint64_t profiled[MOST_BINS];
    find_totals(copy->reader, &totals);
    states_find_profiled(copy, profiled);
    for (int group = 0; group <= WITHOUT_LEDGER; group++)
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            if (totals.state_ns[group][state])
                add_state(copy, group, state, totals.state_ns[group][state], profiled);
    for (uint32_t number = 0; number <= MOST_THREAD_SERIES; number++)
        if (totals.useful_ns[number])
            add_thread(copy, number, totals.useful_ns[number]);
}
