/* Each rank and thread, how figures spread over the ranks, and where a job hung. */
#include "common/profile/rows/fold_rows.h"
#include "report/tables/cells.h"
#include "report/tables/last_stacks.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

enum { RANK_TABLE_ROWS = 16, LISTED_PARTNERS = 64 };

struct rank_figure {
    const char *name;
    enum cell_type type;
    struct spread spread;
};

ROW_FUNCTION(describe_figure, const struct rank_figure *figure)
{
    PUT(row, "name", "Figure", TEXT(figure->name), .role = CELL_KEY);
    put_spread(row, &figure->spread, (struct cell){"over_ranks", .type = figure->type});
}

/* The rank row of OTHER_RANKS has only the highest peak. */
static wide_int peaks_bytes(const struct profile *profile, const struct rank_row *rank)
{
    if (rank->rank != OTHER_RANKS)
        return rank->peak_rss_bytes;
    wide_int bytes = 0;
    FOR_EACH_ROW (folded_row, folded, profile, ROWS_FOLDED)
        figure_add(&bytes, folded->peak_rss_bytes);
    return bytes;
}

static struct spread spread_of_state(const struct job_summary *job, int state)
{
    struct spread spread = {0};
    for (const struct rank_summary *rank = job->ranks; rank < job->ranks + job->rank_count; rank++)
        spread_add_rank_figure(&spread, rank->row, rank->time.state_ns[state]);
    return spread;
}

static void add_balance(struct report_tables *tables, const struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
    struct spread wall = {0}, memory = {0};
    for (const struct rank_summary *rank = job->ranks; rank < job->ranks + job->rank_count;
         rank++) {
        spread_add_rank_figure(&wall, rank->row, rank->row->wall_ns);
        spread_add_rank_figure(&memory, rank->row, peaks_bytes(analysis->profile, rank->row));
    }
    struct rank_figure *figures =
        arena_array(&tables->arena, 2 + TIME_STATE_COUNT, sizeof *figures);
    if (!figures)
        return;
    size_t count = 0;
    figures[count++] = (struct rank_figure){"Wall time", CELL_TIME, wall};
    figures[count++] =
        (struct rank_figure){"Useful time", CELL_TIME, spread_of_state(job, THREAD_USEFUL)};
    figures[count++] =
        (struct rank_figure){"MPI time", CELL_TIME, spread_of_state(job, THREAD_MPI)};
    figures[count++] = (struct rank_figure){"Peak memory", CELL_BYTES, memory};
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, job->notable_in_ranks & OPTIONAL_STATES))
            figures[count++] = (struct rank_figure){state_names[state].label, CELL_TIME,
                                                    spread_of_state(job, state)};
    ADD_TABLE(tables, "balance", "balance", "Balance between ranks",
              ITEMS(figures, count, describe_figure), .is_redundant = job->rank_count <= 1);
}

ROW_FUNCTION(describe_partner, const int64_t *rank)
{
    PUT(row, "", NULL, NUMBER(*rank));
}

static void put_last_call(struct table_row *row, const struct rank_position *rank)
{
    const struct awaited_ranks *awaited = rank->awaited;
    bool has_one_peer = awaited->count == 1 && !awaited->is_collective && !awaited->any_source &&
                        !awaited->has_unnamed;
    size_t object = row_open_object(row, "last_call");
    PUT(row, "name", NULL, TEXT(rank->call->name));
    put_place_fields(row, &rank->place);
    PUT(row, "peer", NULL, NUMBER(has_one_peer ? awaited->ranks[0] : UNKNOWN));
    PUT(row, "thread", NULL, NUMBER(rank->call->thread));
    PUT(row, "elapsed_s", NULL, TIME(rank->call->elapsed_ns));
    PUT(row, "polling", NULL, FLAG(strcmp(rank->call->stance, "polling") == 0));
    PUT(row, "waits_for", NULL,
        VALUES(ITEMS(awaited->ranks, min_u64(awaited->count, LISTED_PARTNERS), describe_partner)));
    PUT(row, "any_source", NULL, FLAG(awaited->any_source));
    PUT(row, "deadlocked", NULL, FLAG(rank->is_stuck));
    row_close_object(row, object);
}

static bool shows_outliers(const struct job_summary *job)
{
    return job->rank_count > RANK_TABLE_ROWS || job->folded_ranks;
}

ROW_FUNCTION(describe_rank, const struct rank_summary *summary)
{
    const struct job_summary *job = &row->analysis->job;
    const struct rank_row *rank = summary->row;
    PUT(row, "rank", "Rank", RANK(rank->rank), .role = CELL_KEY);
    PUT(row, "stands_for", NULL, COUNT(rank_weight(rank)));
    PUT(row, "host", "Host", NAME(rank->host), .csv_column = "name");
    PUT(row, "pid", NULL, NUMBER(rank->pid));
    PUT(row, "command", NULL, TEXT(rank->command));
    PUT(row, "threads", NULL, COUNT(summary->threads), .page_heading = "Threads");
    PUT(row, "working_threads", NULL, COUNT(summary->working_threads));
    PUT(row, "wall_s", "Wall", TIME(rank->wall_ns), .csv_column = "time_s");
    PUT(row, "unprofiled_s", NULL, TIME(rank->unprofiled_ns));
    PUT(row, "snapshot_gap_s", NULL,
        NUMBER(rank->snapshot_gap_s > 0 ? rank->snapshot_gap_s : UNKNOWN));
    state_set shown = STATE_BIT(THREAD_MPI) | OPTIONAL_STATES |
                      (shows_outliers(job) ? STATE_BIT(THREAD_USEFUL) : 0);
    put_states(row, job, &summary->time, shown & job->notable_in_ranks);
    put_cpu_waits(row, &summary->time);
    PUT(row, "measured_s", NULL, TIME(summary->time.measured_ns), .role = CELL_COST);
    PUT(row, "launch_s", NULL, TIME(rank->launch_ns));
    PUT(row, "before_init_s", "Before init", TIME(rank->before_init_ns));
    PUT(row, "init_s", "Init", TIME(rank->init_ns));
    PUT(row, "finalize_s", "Finalize", TIME(rank->finalize_ns));
    PUT(row, "report_s", NULL, TIME(rank->report_ns));
    PUT(row, "finalize_end_s", NULL, TIME(rank->finalize_end_ns));
    PUT(row, "after_finalize_s", "After", TIME(rank->after_finalize_ns));
    PUT(row, "launcher_end_s", NULL, TIME(rank->launcher_end_ns));
    PUT(row, "peak_rss_bytes", "Peak memory", BYTES(rank->peak_rss_bytes),
        .csv_column = "peak_bytes");
    PUT(row, "cores", "Cores", NAME(rank->cores));
    PUT(row, "numa_nodes", "NUMA", NAME(rank->numa_nodes));
    const struct hang_analysis *hang = &row->analysis->hang;
    size_t position = (size_t)(summary - job->ranks);
    if (position < hang->count && hang->ranks[position].awaited)
        put_last_call(row, &hang->ranks[position]);
    else
        PUT(row, "last_call", NULL, NO_OBJECT);
    put_last_stack(row, rank->rank, 0);
}

/* A rank that is held up by I/O, say, may have just the mean useful time. */
static wide_int distance_ns(const struct job_summary *job, const struct rank_summary *rank)
{
    wide_int ns = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, job->notable_in_ranks & OWN_STATES))
            figure_add(&ns, figure_size(figure_max(rank->time.state_ns[state], 0) -
                                        job->time.state_ns[state] / job->present_ranks));
    return ns;
}

static int by_distance_from_mean(const void *left, const void *right, void *job)
{
    const struct rank_summary *a = *(void *const *)left, *b = *(void *const *)right;
    int order = figure_order(distance_ns(job, b), distance_ns(job, a));
    return order ? order : figure_order(a->row->rank, b->row->rank);
}

/* The folded ranks stay last. */
static struct row_list outliers_first(struct report_tables *tables, const struct job_summary *job)
{
    const struct rank_summary **ranks =
        arena_array(&tables->arena, job->rank_count, sizeof(void *));
    if (!ranks)
        return (struct row_list){0};
    for (size_t index = 0; index < job->rank_count; index++)
        ranks[index] = &job->ranks[index];
    qsort_r(ranks, job->rank_count - (job->folded_ranks != 0), sizeof(void *),
            by_distance_from_mean, (void *)job);
    return POINTERS(ranks, job->rank_count, describe_rank);
}

static void add_ranks(struct report_tables *tables, const struct job_summary *job)
{
    struct report_table table = {"ranks",
                                 "rank",
                                 "Ranks",
                                 .rows = ITEMS(job->ranks, job->rank_count, describe_rank),
                                 .row_limit = RANK_TABLE_ROWS,
                                 .sums_cost = true};
    if (shows_outliers(job)) {
        table.title = job->notable_in_ranks & OPTIONAL_STATES
                          ? "Ranks, furthest from the mean rank first"
                          : "Ranks, furthest from the mean useful time first";
        table.shown = outliers_first(tables, job);
    }
    if (job->folded_ranks)
        table.introduction = tables_text(
            tables,
            "Of %s, %s keep their own rows: the first, the last and the outliers. The other %s "
            "are summed as rank \"other\". To keep them all, run with MPIPROF_DETAIL_RANKS=%s.",
            phrase_count_of(job->present_ranks, "rank").text,
            phrase_count(job->present_ranks - job->folded_ranks).text,
            phrase_count(job->folded_ranks).text, phrase_number(job->row->ranks).text);
    tables_add(tables, table);
}

ROW_FUNCTION(describe_cycle, const struct wait_cycle *cycle)
{
    PUT(row, "", NULL, VALUES(ITEMS(cycle->ranks, cycle->count, describe_partner)),
        .csv_column = "cycle");
}

ROW_FUNCTION(describe_thread, const struct thread_summary *summary)
{
    const struct thread_row *thread = summary->row;
    put_rank_and_thread(row, thread->rank, thread->thread);
    PUT(row, "stands_for", NULL, COUNT(summary->weight));
    PUT(row, "role", "Role", TEXT(thread->role));
    PUT(row, "measured_s", "Measured", TIME(summary->time.measured_ns), .role = CELL_COST);
    const struct job_summary *job = &row->analysis->job;
    put_states(row, job, &summary->time, job->notable_in_ranks);
    put_cpu_waits(row, &summary->time);
    PUT(row, "cpu_s", "CPU time", TIME(thread->cpu_ns), .starts_block = true);
    wide_int no_core_ns = numbers_sum(job_state_ns(job, &summary->time, THREAD_CPU_WAIT),
                                      states_sum_ns(summary->time.no_core_ns, ALL_STATES));
    PUT(row, NULL, "No core in all", TIME(no_core_ns));
    PUT(row, "minor_faults", "Minor faults", COUNT(thread->minor_faults));
    PUT(row, "major_faults", "Major faults", COUNT(thread->major_faults));
    PUT(row, "voluntary_switches", "Vol. switches", COUNT(thread->voluntary_switches));
    PUT(row, "involuntary_switches", "Involuntary", COUNT(thread->involuntary_switches));
    PUT(row, "cpus", NULL, TEXT(thread->cpus));
    PUT(row, "cores", "Cores", NAME(thread->cores));
    PUT(row, "numa_nodes", "NUMA", NAME(thread->numa_nodes));
    put_last_stack(row, thread->rank, thread->thread);
}

/* Without the runtime's helpers that did nothing. */
static struct row_list listed_threads(struct report_tables *tables, const struct job_summary *job)
{
    const struct thread_summary **threads = NULL;
    size_t count = 0;
    for (size_t index = 0; index < job->thread_count; index++) {
        const struct thread_summary *thread = &job->by_thread[index];
        if (thread->time.measured_ns || !thread_is_helper(thread->row))
            ARENA_APPEND(&tables->arena, threads, count, thread);
    }
    return POINTERS(threads, count, describe_thread);
}

void rank_tables(struct report_tables *tables, const struct analysis *analysis)
{
    add_balance(tables, analysis);
    add_ranks(tables, &analysis->job);
    ADD_TABLE(tables, "cycles", "cycle", NULL,
              ITEMS(analysis->hang.cycles, analysis->hang.cycle_count, describe_cycle));
    ADD_TABLE(tables, "threads", "thread", "Threads", listed_threads(tables, &analysis->job),
              .key_columns = 2, .row_limit = LONG_TABLE_ROWS, .sums_cost = true);
}
