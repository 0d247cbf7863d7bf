#include "report/compare/common_tables.h"

#include "common/base/text.h"
#include "report/compare/common_states.h"
#include "report/render/json.h"
#include "report/render/text.h"
#include "report/tables/cells.h"

#include <errno.h>

void put_run(struct table_row *row, const struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    PUT(row, "profile", NULL, TEXT(run->name));
    PUT(row, "command", NULL, TEXT(job->command));
    PUT(row, "ranks", NULL, COUNT(job->row->ranks));
    PUT(row, "threads", NULL, COUNT(run->threads));
    PUT(row, "runs", NULL, COUNT(job_runs(job->row)));
    PUT(row, "whole", NULL, FLAG(run_is_whole(run)));
    PUT(row, "wall_s", NULL, TIME(run->wall_ns));
    PUT(row, "command_s", NULL, TIME(run->command_ns));
    put_states(row, job, &run->time, 0);
}

void put_cost_key(struct table_row *row, const struct cost *cost)
{
    PUT(row, "kind", NULL, TEXT(cost->set->kind));
    PUT(row, "name", "What", NAME(cost->name), .label = cost->label);
    put_place_fields(row, &cost->place);
    if (!cost->set->is_main)
        PUT(row, "figure", NULL, TEXT(cost->figure));
}

void put_cost_amount(struct table_row *row, const char *field, const char *heading,
                     const struct cost *cost, const struct cost *like)
{
    wide_int absent = like->set->is_partial ? UNKNOWN : 0;
    PUT(row, field, heading, .type = like->type, .number = cost ? cost->amount : absent,
        .estimated = cost && cost->estimated, .bound = cost ? cost->bound : NULL);
}

static const struct cost_set *set_at(const struct cost_rows *costs, size_t index)
{
    return costs->cost_of(row_list_item(&costs->rows, index))->set;
}

static struct row_list rows_between(const struct cost_rows *costs, size_t first, size_t end)
{
    struct row_list part = costs->rows;
    part.items = first < end ? row_list_item(&costs->rows, first) : NULL;
    part.count = end - first;
    return part;
}

/* The text renderer's own advice for a cut table is a command that shows one profile. */
static void add_view(struct report_tables *tables, const struct cost_rows *costs, const char *title,
                     struct row_list rows, size_t limit)
{
    size_t left_out = excess_u64(rows.count, limit);
    rows.count -= left_out;
    ADD_TABLE(tables, "", NULL, title, rows, .form = TABLE_VIEW, .context = costs->context);
    if (left_out)
        tables_note(tables, "", "Left out: %s. To see every row, add --all.",
                    phrase_count_of((int64_t)left_out, "smaller row").text);
}

void tables_add_costs(struct report_tables *tables, const struct cost_rows *costs, bool all_rows)
{
    size_t count = costs->rows.count, main_count = 0;
    while (main_count < count && set_at(costs, main_count)->is_main)
        main_count++;
    struct row_list main_rows = rows_between(costs, 0, main_count);
    ADD_TABLE(tables, costs->main_path, NULL, NULL, main_rows, .context = costs->context);
    ADD_TABLE(tables, costs->other_path, NULL, NULL, rows_between(costs, main_count, count),
              .context = costs->context);
    add_view(tables, costs, costs->main_title, main_rows, all_rows ? SIZE_MAX : costs->main_limit);
    if (main_count && costs->main_note)
        tables_note(tables, "", "%s", costs->main_note);
    for (size_t first = main_count, end = first; first < count; first = end) {
        const struct cost_set *set = set_at(costs, first);
        size_t shown = 0;
        for (; end < count && strcmp(set_at(costs, end)->kind, set->kind) == 0; end++)
            shown += !costs->is_dull || !costs->is_dull(row_list_item(&costs->rows, end));
        bool is_omitted = costs->omits_startup && text_starts_with(set->kind, "startup_");
        if (all_rows || !(set->restates_main || is_omitted))
            add_view(tables, costs, tables_text(tables, "%s, %s", set->title, costs->order),
                     rows_between(costs, first, first + shown),
                     all_rows ? SIZE_MAX : SHORT_TABLE_ROWS);
    }
}

static bool is_lacking(const struct run *run, const struct cost_set *set)
{
    return (set->is_main || set->count > 0) && !run_find_set(run, set->kind);
}

/* Whether a set before this one, in the order of the runs, gave the same note. */
static bool is_noted(const struct run *run, const struct run *const *runs,
                     const struct cost_set *set)
{
    for (;; runs++)
        for (size_t index = 0; index < (*runs)->set_count; index++) {
            const struct cost_set *earlier = &(*runs)->sets[index];
            if (is_lacking(run, earlier) && strcmp(earlier->noun, set->noun) == 0)
                return earlier != set;
        }
}

static void write_remarks(struct page *page, const struct run *run, const struct run *const *runs,
                          size_t count)
{
    const struct job_row *job = run->analysis->job.row;
    if (!run_is_whole(run))
        page_paragraph(page, "Note: ", "%s is of a job that did not finish, or lacks some ranks.",
                       run->name);
    if (job_runs(job) > 1)
        page_paragraph(page, "Note: ", "the figures of %s are the mean of its %s.", run->name,
                       phrase_count_of(job_runs(job), "run").text);
    for (size_t other = 0; other < count; other++)
        for (size_t index = 0; index < runs[other]->set_count; index++) {
            const struct cost_set *set = &runs[other]->sets[index];
            if (is_lacking(run, set) && !is_noted(run, runs, set))
                page_paragraph(page, "Note: ", "%s are left out, as they were not measured in %s.",
                               set->noun, run->name);
        }
}

void runs_write_remarks(struct page *page, const struct run *const *runs, size_t count)
{
    bool has_lost_states = false;
    for (size_t index = 0; index < count; index++) {
        write_remarks(page, runs[index], runs, count);
        has_lost_states |= profile_has_lost_states(runs[index]->analysis->profile);
    }
    if (has_lost_states)
        page_paragraph(page, "Note: ",
                       "not every run measured file I/O and time off the CPU. What one of them did "
                       "not measure is in the useful work of all.");
}

bool comparison_finish_text(struct page *page, struct report_tables *tables)
{
    for (size_t index = 0; !tables->arena.out_of_memory && index < tables->count; index++)
        text_table_write(page, &tables->items[index]);
    page->arena.out_of_memory |= tables->arena.out_of_memory;
    tables_release(tables);
    return page_close(page);
}

bool comparison_write_json(const char *format, struct report_tables *tables, FILE *stream)
{
    errno = ENOMEM;
    bool written = !tables->arena.out_of_memory && json_tables_write(format, tables, stream);
    tables_release(tables);
    return written;
}
