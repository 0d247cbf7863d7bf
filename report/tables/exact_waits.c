/* Exact waiting times, where the command has read a trace. */
#include "report/tables/subjects.h"
#include "report/tables/traced_cells.h"

#include <stdlib.h>

#define TITLE "Exact waiting in MPI, from the trace"

static const struct {
    const char *name, *words, *field;
} kinds[WAIT_KIND_COUNT] = {
    [LATE_SENDER] = {"late_sender", "late sender", "late_sender_s"},
    [LATE_RECEIVER] = {"late_receiver", "late receiver", "late_receiver_s"},
    [LATE_PROGRESS] = {"late_progress", "partner outside MPI", "late_progress_s"},
    [LATE_MEMBER] = {"late_member", "late member", "late_member_s"},
    [LATE_ROOT] = {"late_root", "late root", "late_root_s"},
    [EARLY_ROOT] = {"early_root", "early root", "early_root_s"},
    [LATE_THREAD] = {"late_thread", "late thread", NULL},
    [LATE_TASK] = {"late_task", "late task", NULL},
    [HELD_LOCK] = {"held_lock", "held lock", NULL},
};

static void put_wait(struct table_row *row, const struct exact_wait *wait)
{
    PUT(row, "name", wait->site->is_mpi ? "Call" : "Construct", TEXT(wait->site->name),
        .role = CELL_KEY);
    put_site(row, "Where", &wait->site->place);
    PUT(row, "cause", "Cause", TEXT(kinds[wait->kind].name), .role = CELL_KEY,
        .label = kinds[wait->kind].words);
    PUT(row, "wait_s", "Waiting", TIME(wait->wait_ns), .role = CELL_COST);
}

ROW_FUNCTION(describe_site, const void *item)
{
    const struct exact_wait *wait = item;
    put_wait(row, wait);
    if (wait->site->is_mpi)
        put_main_share(row, "late_rank", "late_rank_s", "For rank", wait->late, wait->wait_ns);
    else
        put_main_share(row, "late_thread", "late_thread_s", "For thread", wait->late,
                       wait->wait_ns);
    PUT(row, "waits", "Waits", COUNT(wait->count));
    put_main_share(row, "waiting_rank", "waiting_rank_s", rank_heading(row), wait->waiter,
                   wait->wait_ns);
    if (wait->site->is_mpi)
        put_site_routes(row, wait->site, false);
}

ROW_FUNCTION(describe_waiter, const void *item)
{
    const struct exact_wait *wait = item;
    put_wait(row, wait);
    PUT(row, "waits", NULL, COUNT(wait->count));
    PUT(row, "rank", NULL, RANK(wait->number), .role = CELL_KEY);
}

ROW_FUNCTION(describe_late, const void *item)
{
    const struct exact_wait *wait = item;
    put_wait(row, wait);
    PUT(row, "waits", NULL, COUNT(wait->count));
    PUT(row, wait->site->is_mpi ? "late_rank" : "late_thread", NULL, NUMBER(wait->number),
        .role = CELL_KEY);
}

ROW_FUNCTION(describe_rank, const struct traced_rank *rank)
{
    PUT(row, "rank", "Rank", RANK(rank->rank), .role = CELL_KEY);
    PUT(row, "wait_s", "Waited", TIME(rank->wait_ns), .role = CELL_COST);
    for (int kind = 0; kind < MPI_WAIT_KIND_COUNT; kind++)
        PUT(row, kinds[kind].field, NULL, TIME(rank->kind_ns[kind]));
    PUT(row, "caused_s", "Was waited for", TIME(rank->caused_ns));
}

ROW_FUNCTION(describe_sums, const struct traced_run *run)
{
    bool is_known = !run->problem;
    PUT(row, "problem", NULL, TEXT(run->problem));
    PUT(row, "wait_s", NULL, TIME(is_known ? run->mpi.wait_ns : UNKNOWN));
    PUT(row, "mpi_s", NULL, TIME(is_known ? run->mpi.whole_ns : UNKNOWN));
    PUT(row, "unjudged_s", NULL, TIME(is_known ? run->unjudged_ns : UNKNOWN));
    PUT(row, "messages", NULL, COUNT(is_known ? (wide_int)run->message_count : UNKNOWN));
    PUT(row, "collectives", NULL, COUNT(is_known ? (wide_int)run->collective_count : UNKNOWN));
    PUT(row, "unpaired", NULL, COUNT(is_known ? (wide_int)run->unpaired_count : UNKNOWN));
    PUT(row, "clock_shift_s", NULL, TIME(is_known ? run->most_shift_ns : UNKNOWN));
}

static const char *calls_seen(const struct traced_run *run)
{
    return run->has_gaps ? "that the trace kept of" : "in";
}

static void add_mpi(struct report_tables *tables, const struct traced_run *run, bool is_shown)
{
    ADD_TABLE(tables, "exact_waits.sites", "exact_wait_site", TITLE,
              LISTED(run->mpi.sites, describe_site), .row_limit = TABLE_ROWS, .key_columns = 2,
              .sums_cost = true, .is_redundant = !is_shown,
              .empty_title = TITLE ": none was found");
    tables_note(tables, "", "Of the %s %s MPI calls, %s was found to be waiting for another rank.",
                phrase_time(run->mpi.whole_ns).text, calls_seen(run),
                run->mpi.wait_ns ? phrase_time(run->mpi.wait_ns).text : "none");
    if (run->unjudged_ns)
        tables_note(tables, "",
                    "Another %s may have been, in calls that had not ended or whose partners are "
                    "not in the trace.",
                    phrase_time(run->unjudged_ns).text);
    if (run->most_shift_ns)
        tables_note(tables, "",
                    "Clocks were moved by up to %s, so that no message arrives before it is sent.",
                    phrase_time(run->most_shift_ns).text);
    ADD_TABLE(tables, "exact_waits.site_ranks", "exact_wait_site_rank", NULL,
              LISTED(run->mpi.by_waiter, describe_waiter));
    ADD_TABLE(tables, "exact_waits.late_ranks", "exact_wait_late_rank", NULL,
              LISTED(run->mpi.by_late, describe_late));
}

static int most_waited_for_first(const void *left, const void *right)
{
    const struct traced_rank *a = *(const struct traced_rank *const *)left;
    const struct traced_rank *b = *(const struct traced_rank *const *)right;
    int order = figure_order(b->caused_ns, a->caused_ns);
    return order ? order : figure_order(a->rank, b->rank);
}

static void add_ranks(struct report_tables *tables, const struct traced_run *run)
{
    const struct traced_rank **shown = arena_array(&tables->arena, run->rank_count, sizeof(void *));
    if (!shown)
        return;
    for (size_t index = 0; index < run->rank_count; index++)
        shown[index] = &run->ranks[index];
    qsort((void *)shown, run->rank_count, sizeof(void *), most_waited_for_first);
    ADD_TABLE(tables, "exact_waits.ranks", "exact_wait_rank", "Exact waiting in MPI by rank",
              ITEMS(run->ranks, run->rank_count, describe_rank),
              .shown = POINTERS(shown, run->rank_count, describe_rank), .row_limit = TABLE_ROWS,
              .is_redundant = !run->mpi.wait_ns);
}

static void add_openmp(struct report_tables *tables, const struct traced_run *run)
{
    ADD_TABLE(tables, "exact_waits.constructs", "exact_wait_construct",
              "Exact waiting in OpenMP, from the trace", LISTED(run->openmp.sites, describe_site),
              .row_limit = TABLE_ROWS, .key_columns = 2, .sums_cost = true,
              .is_redundant = !run->openmp.wait_ns);
    tables_note(tables, "", "Of the %s %s OpenMP's waits, %s was waiting for another thread.",
                phrase_time(run->openmp.whole_ns).text, calls_seen(run),
                phrase_time(run->openmp.wait_ns).text);
    ADD_TABLE(tables, "exact_waits.construct_ranks", "exact_wait_construct_rank", NULL,
              LISTED(run->openmp.by_waiter, describe_waiter));
    ADD_TABLE(tables, "exact_waits.late_threads", "exact_wait_late_thread", NULL,
              LISTED(run->openmp.by_late, describe_late));
}

void exact_wait_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct traced_run *run = analysis->traced_run;
    if (!run)
        return;
    ADD_TABLE(tables, "exact_waits", "exact_waits", NULL, ITEMS(run, 1, describe_sums),
              .form = TABLE_RECORD);
    if (run->problem) {
        ADD_TABLE(tables, "exact_waits", NULL, TITLE, (struct row_list){0}, .form = TABLE_VIEW,
                  .empty_title = "Exact waiting and the critical path are not known");
        tables_note(tables, "", "The reason is that %s.", run->problem);
        return;
    }
    add_mpi(tables, run, analysis_of_run(analysis)->job.row->ranks > 1);
    /* The other ranks would seem to have nothing. */
    if (!analysis->comparison.whole)
        add_ranks(tables, run);
    add_openmp(tables, run);
}
