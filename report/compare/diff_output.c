/* The tables of a diff. */
#include "report/base/figures.h"
#include "report/compare/common_tables.h"
#include "report/compare/output.h"

enum { SHOWN_CHANGES = 20 };

/* `change` has the field, the type and whether it is an estimate. */
static void put_change(struct table_row *row, struct cell change, wide_int from, wide_int to)
{
    bool is_known = from != UNKNOWN && to != UNKNOWN;
    change.heading = "Change";
    change.number = is_known ? figure_size(to - from) : UNKNOWN;
    change.sign = figure_order(to, from);
    row_put(row, &change);
    double ratio = is_known && from > 0 ? (double)to / (double)from : -1;
    PUT(row, NULL, "By", REAL(ratio),
        .label = ratio < 0 ? ""
                           : LABEL(row, ratio >= 10 ? phrase_format("x%.0f", ratio)
                                                    : phrase_format("%+.1f%%", 100 * (ratio - 1))));
}

struct total {
    const char *label;
    wide_int before_ns, after_ns;
};

ROW_FUNCTION(describe_total, const struct total *total)
{
    PUT(row, NULL, "Time", TEXT(total->label));
    PUT(row, NULL, "A", TIME(total->before_ns));
    PUT(row, NULL, "B", TIME(total->after_ns));
    put_change(row, (struct cell){"wall_change_s", .type = CELL_TIME}, total->before_ns,
               total->after_ns);
}

static void add_totals(struct report_tables *tables, const struct diff *diff)
{
    struct total *totals = arena_array(&tables->arena, 2 + TIME_STATE_COUNT, sizeof *totals);
    if (!totals)
        return;
    totals[0] = (struct total){"Wall time", diff->before.wall_ns, diff->after.wall_ns};
    totals[1] = (struct total){"Whole command", diff->before.command_ns, diff->after.command_ns};
    size_t count = 1 + (totals[1].before_ns != UNKNOWN && totals[1].after_ns != UNKNOWN);
    state_set shown =
        diff->before.analysis->job.notable_states | diff->after.analysis->job.notable_states;
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        totals[count] = (struct total){state_names[state].label, diff->before.time.state_ns[state],
                                       diff->after.time.state_ns[state]};
        count += state_is_in(state, shown);
    }
    /* Scripts have the states' times in each run's own object. */
    ADD_TABLE(tables, "", NULL, "Wall time, and time summed over all threads",
              ITEMS(totals, 1, describe_total), .shown = ITEMS(totals, count, describe_total),
              .form = TABLE_RECORD);
}

static struct phrase remark_on(const struct change *change)
{
    const struct cost *before = change->before, *after = change->after;
    if (change->within_noise)
        return phrase_text("within noise");
    if (!before || !after)
        return phrase_text(before ? "only in A" : "only in B");
    struct phrase calls = {""}, moved = {""};
    if (before->calls != after->calls && before->calls != UNKNOWN && after->calls != UNKNOWN)
        calls = phrase_format("count %s to %s", phrase_count(before->calls).text,
                              phrase_count(after->calls).text);
    if (before->place.line != after->place.line)
        moved = phrase_format("was line %s", phrase_number(before->place.line).text);
    return phrase_format("%s%s%s", moved.text, moved.text[0] && calls.text[0] ? ", " : "",
                         calls.text);
}

static void put_side(struct table_row *row, const char *field, const char *heading,
                     const struct cost *cost, const struct cost *latest)
{
    put_cost_amount(row, NULL, heading, cost, latest);
    if (!cost) {
        PUT(row, field, NULL, NO_OBJECT);
        return;
    }
    size_t object = row_open_object(row, field);
    PUT(row, "line", NULL, NUMBER(cost->place.line));
    put_cost_amount(row, cost->set->is_main ? "time_s" : "value", NULL, cost, cost);
    PUT(row, "calls", NULL, COUNT(cost->calls));
    PUT(row, "estimated", NULL, FLAG(cost_is_inexact(cost)));
    row_close_object(row, object);
}

ROW_FUNCTION(describe_change, const struct change *change)
{
    const struct cost *before = change->before, *after = change->after,
                      *latest = change_latest(change);
    bool is_main = latest->set->is_main;
    put_cost_key(row, latest);
    put_side(row, "a", "A", before, latest);
    put_side(row, "b", "B", after, latest);
    put_change(
        row,
        (struct cell){is_main ? "change_s" : "change", .type = latest->type,
                      .estimated = !is_main && (cost_is_inexact(before) || cost_is_inexact(after))},
        before ? before->amount : 0, after ? after->amount : 0);
    PUT(row, "within_noise", "Remark", FLAG(change->within_noise),
        .label = LABEL(row, remark_on(change)));
}

ROW_FUNCTION(describe_run, const struct run *run)
{
    put_run(row, run);
}

static const struct cost *cost_of(const void *change)
{
    return change_latest(change);
}

static bool is_unchanged(const void *change)
{
    return ((const struct change *)change)->amount == 0;
}

static struct report_tables tables_of(const struct diff *diff, bool all_rows)
{
    struct report_tables tables = {0};
    ADD_TABLE(&tables, "a", NULL, NULL, ITEMS(&diff->before, 1, describe_run),
              .form = TABLE_RECORD);
    ADD_TABLE(&tables, "b", NULL, NULL, ITEMS(&diff->after, 1, describe_run), .form = TABLE_RECORD);
    add_totals(&tables, diff);
    tables_add_costs(&tables,
                     &(struct cost_rows){ITEMS(diff->changes, diff->change_count, describe_change),
                                         cost_of, is_unchanged, "changes", "other_changes",
                                         "What changed, largest first", "largest change first",
                                         .main_limit = SHOWN_CHANGES},
                     all_rows);
    return tables;
}

static void write_run(struct page *page, const char *lead, const struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    page_paragraph(page, lead, "%s  |  %s, %s  |  %s", run->name,
                   phrase_count_of(job->row->ranks, "rank").text,
                   phrase_count_of(run->threads, "thread").text,
                   phrase_keep_start(job->command ? job->command : "(unknown command)", 50).text);
}

bool diff_write_text(const struct diff *diff, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    write_run(&page, "A: ", &diff->before);
    write_run(&page, "B: ", &diff->after);
    runs_write_remarks(&page, (const struct run *[]){&diff->before, &diff->after}, 2);
    struct report_tables tables = tables_of(diff, options.all_rows);
    return comparison_finish_text(&page, &tables);
}

bool diff_write_json(const struct diff *diff, FILE *stream)
{
    struct report_tables tables = tables_of(diff, true);
    return comparison_write_json("mpiprof-diff", &tables, stream);
}
