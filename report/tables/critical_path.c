/* The critical path, where the command has read a trace. */
#include "report/analysis/own_code.h"
#include "report/tables/subjects.h"
#include "report/tables/traced_cells.h"

#include <stdlib.h>

static struct phrase phrase_part(const struct path_part *part)
{
    if (part->activity == PATH_UNSAMPLED)
        return phrase_text("[not sampled]");
    if (part->site)
        return phrase_format("[%s%s]", part->activity == PATH_OPENMP_WAIT ? "OpenMP wait at " : "",
                             phrase_keep_start(part->site->name, 64).text);
    return part->function ? phrase_code(part->function) : phrase_text("[unknown code]");
}

/* `line` is the user's, and may be NULL. */
static void put_part(struct table_row *row, const struct path_part *part,
                     const struct code_line *line)
{
    static const char *const activities[] = {[PATH_WORK] = "work",
                                             [PATH_UNSAMPLED] = "unsampled",
                                             [PATH_CALL] = "call",
                                             [PATH_OPENMP_WAIT] = "openmp_wait"};
    const char *name = part->site ? part->site->name : part->function ? part->function->name : NULL;
    struct source_place place = part->site       ? part->site->place
                                : line           ? code_line_place(line)
                                : part->function ? code_function_place(part->function)
                                                 : UNKNOWN_PLACE;
    PUT(row, "activity", NULL, TEXT(activities[part->activity]), .role = CELL_KEY);
    PUT(row, "name", "Function", FUNCTION(name), .role = CELL_KEY,
        .label = part->site || !name ? LABEL(row, phrase_part(part)) : NULL);
    PUT(row, NULL, "Where", PLACE(place), .role = CELL_KEY, .can_be_cut = true,
        .label = line ? LABEL(row, line->function == part->function ? phrase_code_where(line)
                                                                    : phrase_code_line(line))
                      : NULL);
    put_place_fields(row, &place);
    PUT(row, "time_s", "On the path", TIME(part->time_ns), .role = CELL_COST);
}

static void put_mean(struct table_row *row, const struct path_part *part)
{
    const struct traced_run *run = row->analysis->traced_run;
    PUT(row, NULL, "Share", SHARE(part->time_ns, run->path.time_ns));
    PUT(row, "mean_s", "Mean", TIME(part->all_threads_ns / (wide_int)run->path.thread_count));
}

ROW_FUNCTION(describe_function, const void *item)
{
    const struct path_part *part = item;
    put_part(row, part, part->main_line->line);
    put_mean(row, part);
    put_main_share(row, "main_rank", "main_rank_s", rank_heading(row), part->main_rank,
                   part->time_ns);
    put_site_routes(row, part->site, true);
}

ROW_FUNCTION(describe_line, const void *item)
{
    const struct path_part *part = item;
    put_part(row, part, part->line);
    put_mean(row, part);
}

ROW_FUNCTION(describe_function_rank, const void *item)
{
    const struct path_part *part = item;
    put_part(row, part, NULL);
    PUT(row, "rank", NULL, RANK(part->rank), .role = CELL_KEY);
}

ROW_FUNCTION(describe_rank, const struct traced_rank *rank)
{
    PUT(row, "rank", "Rank", RANK(rank->rank), .role = CELL_KEY);
    PUT(row, "time_s", "On the path", TIME(rank->path_ns), .role = CELL_COST);
    PUT(row, NULL, "Share", SHARE(rank->path_ns, row->analysis->traced_run->path.time_ns));
}

ROW_FUNCTION(describe_path, const struct critical_path *path)
{
    PUT(row, "time_s", NULL, TIME(path->time_ns));
    PUT(row, "run_s", NULL, TIME(path->run_ns));
    PUT(row, "unjudged_s", NULL, TIME(path->unjudged_ns));
    PUT(row, "gap_from_s", NULL, TIME(path->gap_to_ns ? path->gap_from_ns : UNKNOWN));
    PUT(row, "gap_to_s", NULL, TIME(path->gap_to_ns ? path->gap_to_ns : UNKNOWN));
}

static void note_unsampled(struct report_tables *tables)
{
    const wide_int *state_ns = analysis_of_job(tables->analysis)->job.time.state_ns;
    struct phrase states = {""};
    if (state_ns[THREAD_BLOCKED] > 0 || state_ns[THREAD_CPU_WAIT] > 0)
        states = phrase_format(" The job's threads slept for %s in all, and had no core for %s.",
                               phrase_time(state_ns[THREAD_BLOCKED]).text,
                               phrase_time(state_ns[THREAD_CPU_WAIT]).text);
    tables_note(tables, "",
                "[not sampled] is time between calls that samples of useful work do not cover: "
                "asleep, with no core, in OpenMP's runtime, or with sampling off.%s",
                states.text);
}

static void add_notes(struct report_tables *tables, const struct traced_run *run)
{
    enum { MUCH_IS_ONE_IN = 100 };
    const struct critical_path *path = &run->path;
    struct phrase doubt = {""};
    if (path->unjudged_ns > path->time_ns / MUCH_IS_ONE_IN)
        doubt =
            phrase_format(" It meets %s of calls whose partners are not in the trace, and before "
                          "those it may be on the wrong rank.",
                          phrase_time(path->unjudged_ns).text);
    tables_note(tables, "",
                "This is the chain of work that set the run's length. It was followed for %s of "
                "%s. Time beyond the mean over all ranks and threads is imbalance.%s",
                phrase_time(path->time_ns).text, phrase_time(path->run_ns).text, doubt.text);
    if (path->gap_to_ns)
        tables_note(tables, "", "It leaves out %s to %s, since events were dropped.",
                    phrase_time(path->gap_from_ns).text, phrase_time(path->gap_to_ns).text);
    if (path->stuck_ns > path->run_ns / MUCH_IS_ONE_IN)
        tables_note(tables, "", "It ends at %s. From then on, every rank was waiting in MPI.",
                    phrase_time(path->end_ns).text);
    if (run->was_stopped)
        tables_note(
            tables, "",
            "The profile was stopped or reset, so time with no call or sample is left out.");
    for (size_t index = 0; index < path->functions.count; index++)
        if (((const struct path_part *)path->functions.items[index])->activity == PATH_UNSAMPLED)
            note_unsampled(tables);
}

static int most_on_path_first(const void *left, const void *right)
{
    const struct traced_rank *a = *(const struct traced_rank *const *)left;
    const struct traced_rank *b = *(const struct traced_rank *const *)right;
    int order = figure_order(b->path_ns, a->path_ns);
    return order ? order : figure_order(a->rank, b->rank);
}

static void add_ranks(struct report_tables *tables, const struct traced_run *run)
{
    const struct traced_rank **shown = arena_array(&tables->arena, run->rank_count, sizeof(void *));
    if (!shown)
        return;
    for (size_t index = 0; index < run->rank_count; index++)
        shown[index] = &run->ranks[index];
    qsort((void *)shown, run->rank_count, sizeof(void *), most_on_path_first);
    ADD_TABLE(tables, "critical_path.ranks", "critical_path_rank", "Critical path by rank",
              ITEMS(run->ranks, run->rank_count, describe_rank),
              .shown = POINTERS(shown, run->rank_count, describe_rank), .row_limit = TABLE_ROWS,
              .sums_cost = true, .is_redundant = run->rank_count < 2);
}

void critical_path_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct traced_run *run = analysis->traced_run;
    if (!run)
        return;
    if (run->problem) {
        tables_add_unmeasured(tables, "critical_path");
        return;
    }
    const struct critical_path *path = &run->path;
    ADD_TABLE(tables, "critical_path", "critical_path", NULL, ITEMS(path, 1, describe_path),
              .form = TABLE_RECORD);
    ADD_TABLE(tables, "critical_path.functions", "critical_path_function", "Critical path",
              LISTED(path->functions, describe_function), .row_limit = TABLE_ROWS, .key_columns = 2,
              .sums_cost = true, .empty_title = "Critical path: none of it lies here");
    add_notes(tables, run);
    ADD_TABLE(tables, "critical_path.lines", "critical_path_line", "Critical path by line",
              LISTED(path->lines, describe_line), .row_limit = SHORT_TABLE_ROWS, .key_columns = 2,
              .sums_cost = true, .is_redundant = path->lines.count == path->functions.count);
    ADD_TABLE(tables, "critical_path.function_ranks", "critical_path_function_rank", NULL,
              LISTED(path->function_ranks, describe_function_rank));
    /* The other ranks would seem to have nothing. */
    if (!analysis->comparison.whole)
        add_ranks(tables, run);
}
