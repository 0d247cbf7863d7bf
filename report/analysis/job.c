#include "report/analysis/job.h"

#include "common/profile/rows/fold_rows.h"
#include "common/profile/state/selective.h"
#include "report/base/figures.h"

#include <stdlib.h>

void time_split_add_state(struct time_split *sum, int state, wide_int ns)
{
    figure_add(&sum->state_ns[state], ns);
    figure_add(&sum->measured_ns, ns);
}

void time_split_add(struct time_split *sum, const struct time_split *part)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        figure_add(&sum->state_ns[state], part->state_ns[state]);
        figure_add(&sum->no_core_ns[state], part->no_core_ns[state]);
    }
    figure_add(&sum->measured_ns, part->measured_ns);
}

bool thread_is_helper(const struct thread_row *thread)
{
    return strcmp(thread->role, "helper") == 0;
}

bool thread_has_ledger(const struct thread_row *thread)
{
    return strcmp(thread->role, "other") != 0 && !thread_is_helper(thread);
}

static void mark_unknown(struct time_split *split)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        split->state_ns[state] = split->no_core_ns[state] = UNKNOWN;
    split->measured_ns = UNKNOWN;
}

/* Version 1 of the saved profile includes files whose sums were cut to this. */
static bool stops_at_64_bits(const struct thread_summary *thread)
{
    bool stops = false;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        stops |= thread->time.state_ns[state] == INT64_MAX;
    return stops && thread->row->rank == OTHER_RANKS;
}

static void summarise_threads(struct job_summary *job, const struct profile *profile)
{
    FOR_EACH_ROW (thread_row, row, profile, ROWS_THREADS)
        job->by_thread[job->thread_count++] = (struct thread_summary){
            row, .weight = row->thread == OTHER_THREADS && row->folded > 0 ? row->folded
                                                                           : thread_weight(row)};
    struct thread_summary *thread = job->by_thread;
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES) {
        while (thread->row->rank != row->rank || thread->row->thread != row->thread)
            thread++;
        time_split_add_state(&thread->time, state_named(row->state), row->time_ns);
    }
    const struct thread_row *first = profile->sets[ROWS_THREADS].rows;
    FOR_EACH_ROW (cpu_wait_row, row, profile, ROWS_CPU_WAITS) {
        const struct thread_row *owner = profile_find(
            profile, ROWS_THREADS, &(struct thread_row){.rank = row->rank, .thread = row->thread});
        int state = state_named(row->state);
        if (!owner || state >= TIME_STATE_COUNT)
            continue;
        struct time_split *time = &job->by_thread[owner - first].time;
        time->no_core_ns[state] = figure_min(row->time_ns, time->state_ns[state]);
    }
}

static bool is_working(const struct thread_summary *thread, const struct rank_row *rank)
{
    enum { LEAST_IS_ONE_IN = 10 };
    return thread_has_ledger(thread->row) ||
           thread->time.measured_ns / thread->weight >=
               rank->wall_ns / rank_weight(rank) / LEAST_IS_ONE_IN;
}

/* A state with no time may be one that nothing could measure, and every job has a little of each
 * optional one. */
static state_set notable_states(const struct time_split *time)
{
    enum { LEAST_IS_ONE_IN = 100 };
    state_set states = STATE_BIT(THREAD_USEFUL);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (time->state_ns[state] >
            (state_is_in(state, OPTIONAL_STATES) ? time->measured_ns / LEAST_IS_ONE_IN : 0))
            states |= STATE_BIT(state);
    return states;
}

static void summarise_ranks(struct job_summary *job, const struct profile *profile)
{
    struct thread_summary *thread = job->by_thread, *end = thread + job->thread_count;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        struct rank_summary *rank = &job->ranks[job->rank_count++];
        *rank = (struct rank_summary){row, .by_thread = thread};
        for (; thread < end && thread->row->rank == row->rank; thread++) {
            rank->thread_count++;
            bool is_helper = thread_is_helper(thread->row);
            figure_add(&rank->threads, is_helper ? 0 : thread->weight);
            time_split_add(&rank->time, &thread->time);
            bool works = !is_helper && is_working(thread, row);
            figure_add(&rank->working_threads, works ? thread->weight : 0);
            thread->counts = thread_has_ledger(thread->row) ||
                             (works && !thread_has_ledger(rank->by_thread->row));
            job->time_overflows |= stops_at_64_bits(thread);
        }
        time_split_add(&job->time, &rank->time);
        job->notable_in_ranks |= notable_states(&rank->time);
        if (rank->thread_count == 0)
            mark_unknown(&rank->time);
        spread_add_rank_figure(&job->threads, row, rank->threads);
        spread_add_rank_figure(&job->working_threads, row, rank->working_threads);
        if (row->rank != OTHER_RANKS)
            job->wall_ns = figure_max(job->wall_ns, row->wall_ns);
    }
    job->notable_states = notable_states(&job->time);
    job->time_overflows |= job->time.measured_ns == WIDE_MAX;
}

/* Folded ranks take part with their mean. */
static void find_window(struct job_summary *job, const struct profile *profile)
{
    enum { MOST_DIFFERENCE_PERCENT = 10 };
    wide_int least_ns = WIDE_MAX, most_ns = 0;
    job->least_wall_ns = job->wall_ns;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        int64_t ranks = rank_weight(row);
        wide_int unprofiled_ns = figure_max(row->unprofiled_ns, 0) / ranks;
        if (row->rank != OTHER_RANKS)
            job->run_ns = figure_max(job->run_ns, numbers_sum(row->wall_ns, unprofiled_ns));
        job->least_wall_ns = figure_min(job->least_wall_ns, row->wall_ns / ranks);
        least_ns = figure_min(least_ns, unprofiled_ns);
        most_ns = figure_max(most_ns, unprofiled_ns);
    }
    /* A short time is otherwise that of a rank which finished early. */
    wide_int tolerance_ns = job->wall_ns / 100 * MOST_DIFFERENCE_PERCENT;
    bool may_be_cut = most_ns - least_ns > tolerance_ns || strcmp(job->row->end, END_DUMP) == 0;
    job->windows_differ = may_be_cut && job->wall_ns - job->least_wall_ns > tolerance_ns;
}

wide_int rank_run_ns(const struct rank_row *rank)
{
    return numbers_sum(rank->wall_ns, figure_max(rank->unprofiled_ns, 0)) / rank_weight(rank);
}

bool rank_is_behind(const struct job_summary *job, const struct rank_row *rank)
{
    enum { LEAST_IS_ONE_IN = 100, LEAST_NS = 100 * 1000 * 1000 };
    return rank->snapshot_gap_s > 0 &&
           job->run_ns - rank_run_ns(rank) > figure_max(job->run_ns / LEAST_IS_ONE_IN, LEAST_NS);
}

static void compare_ages(struct job_summary *job, const struct profile *profile)
{
    job->common_ns = job->run_ns;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        job->ages_differ |= rank_is_behind(job, row);
        if (row->snapshot_gap_s > 0)
            job->common_ns = figure_min(job->common_ns, rank_run_ns(row));
    }
    job->windows_differ |= job->ages_differ;
}

static void find_missing(struct job_summary *job, const struct profile *profile)
{
    int64_t expected = 0;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        if (row->rank > expected)
            job->missing[job->missing_count++] = (struct rank_range){expected, row->rank - 1};
        expected = row->rank + 1;
    }
    if (expected < job->row->ranks)
        job->missing[job->missing_count++] = (struct rank_range){expected, job->row->ranks - 1};
}

static size_t most_origins(const struct profile *profile)
{
    return profile->sets[ROWS_RANKS].count + profile->sets[ROWS_FOLDED].count;
}

static int64_t count_hosts(const struct profile *profile, struct arena *arena)
{
    const char **hosts = arena_array(arena, most_origins(profile), sizeof *hosts);
    if (!hosts)
        return UNKNOWN;
    size_t count = 0;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (rank->rank != OTHER_RANKS)
            hosts[count++] = rank->host;
    FOR_EACH_ROW (folded_row, folded, profile, ROWS_FOLDED)
        hosts[count++] = folded->host;
    qsort(hosts, count, sizeof *hosts, name_pointer_order);
    int64_t distinct = 1;
    for (size_t index = 1; index < count; index++)
        distinct += hosts[index] != hosts[index - 1];
    return hosts[0] ? distinct : UNKNOWN;
}

static int first_word_order(const struct program *a, const struct program *b)
{
    size_t a_length = strcspn(a->command, " "), b_length = strcspn(b->command, " ");
    int order = figure_order((int64_t)a_length, (int64_t)b_length);
    return order ? order : strncmp(a->command, b->command, a_length);
}

static int by_first_rank(const void *left, const void *right)
{
    const struct program *a = left, *b = right;
    return figure_order(a->first_rank, b->first_rank);
}

static int by_program_and_rank(const void *left, const void *right)
{
    int order = first_word_order(left, right);
    return order ? order : by_first_rank(left, right);
}

static void find_programs(struct job_summary *job, const struct profile *profile,
                          struct arena *arena)
{
    struct program *programs = arena_array(arena, most_origins(profile), sizeof *programs);
    if (!programs)
        return;
    size_t count = 0, kept = 0;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (rank->command)
            programs[count++] = (struct program){rank->command, rank->rank, 1};
    FOR_EACH_ROW (folded_row, folded, profile, ROWS_FOLDED)
        if (folded->program)
            programs[count++] =
                (struct program){folded->program, folded->first_rank, folded->ranks};
    qsort(programs, count, sizeof *programs, by_program_and_rank);
    for (size_t index = 0; index < count; index++)
        if (kept > 0 && first_word_order(&programs[kept - 1], &programs[index]) == 0)
            figure_add(&programs[kept - 1].ranks, programs[index].ranks);
        else
            programs[kept++] = programs[index];
    qsort(programs, kept, sizeof *programs, by_first_rank);
    job->programs = programs;
    job->program_count = kept;
}

void job_analyse(struct job_summary *job, const struct profile *profile, struct arena *arena)
{
    size_t ranks = profile->sets[ROWS_RANKS].count;
    *job = (struct job_summary){
        .row = profile->sets[ROWS_JOB].rows,
        .command = ((const struct rank_row *)profile->sets[ROWS_RANKS].rows)->command,
        .hosts = count_hosts(profile, arena),
        .measured_states = profile_measured_states(profile),
        .present_ranks = profile_rank_count(profile),
        .folded_ranks = profile_folded_ranks(profile),
        .ranks = arena_array(arena, ranks, sizeof *job->ranks),
        .by_thread = arena_array(arena, profile->sets[ROWS_THREADS].count, sizeof *job->by_thread),
        .missing = arena_array(arena, ranks + 1, sizeof *job->missing),
    };
    if (!job->ranks || !job->by_thread || !job->missing)
        return;
    summarise_threads(job, profile);
    summarise_ranks(job, profile);
    if (!job->folded_ranks)
        find_missing(job, profile);
    find_programs(job, profile, arena);
    find_window(job, profile);
    compare_ages(job, profile);
}

wide_int job_state_ns(const struct job_summary *job, const struct time_split *time, int state)
{
    return state_is_in(state, job->measured_states) ? time->state_ns[state] : UNKNOWN;
}

bool job_has_ended(const struct job_summary *job)
{
    return strcmp(job->row->end, END_INCOMPLETE) != 0 && strcmp(job->row->end, END_DUMP) != 0;
}
