/* A diff as text and as JSON. */
#include "report/compare/diff.h"
#include "report/compare/shown.h"

enum { SHOWN_CHANGES = 20 };

struct total {
    const char *label;
    wide_int before_ns, after_ns;
};

static struct phrase *change_cells(struct phrase *cell, wide_int before_ns, wide_int after_ns)
{
    *cell++ = phrase_change(after_ns - before_ns);
    double ratio = before_ns > 0 ? (double)after_ns / (double)before_ns : -1;
    if (ratio >= 10)
        *cell++ = phrase_format("x%.0f", ratio);
    else
        *cell++ = ratio < 0 ? phrase_text("") : phrase_format("%+.1f%%", 100 * (ratio - 1));
    return cell;
}

static void fill_total(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct total *total = row;
    *cell++ = phrase_text(total->label);
    *cell++ = phrase_time(total->before_ns);
    *cell++ = phrase_time(total->after_ns);
    change_cells(cell, total->before_ns, total->after_ns);
}

static void write_totals(struct page *page, const struct diff *diff)
{
    static const char *const labels[TIME_STATE_COUNT] = {"Useful work", "MPI", "OpenMP wait",
                                                         "OpenMP overhead", "Idle"};
    static const struct grid_column columns[] = {
        {"Time", GRID_LABEL, false},    {"A", GRID_FIGURE, false},  {"B", GRID_FIGURE, false},
        {"Change", GRID_FIGURE, false}, {"By", GRID_FIGURE, false},
    };
    struct total totals[TIME_STATE_COUNT + 1] = {
        {"Wall time", diff->before.wall_ns, diff->after.wall_ns}};
    size_t count = 1;
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        totals[count] = (struct total){labels[state], diff->before.time.state_ns[state],
                                       diff->after.time.state_ns[state]};
        count += totals[count].before_ns > 0 || totals[count].after_ns > 0;
    }
    grid_write(page,
               &(struct grid){"Wall time, and time summed over all threads", GRID_COLUMNS(columns),
                              .key_columns = 1, GRID_ROWS(totals, count), .row_limit = SIZE_MAX,
                              .fill = fill_total});
}

static struct phrase remark_on(const struct change *change)
{
    const struct cost *before = change->before, *after = change->after;
    if (change->within_noise)
        return phrase_text("within noise");
    if (!before || !after)
        return phrase_text(before ? "only in A" : "only in B");
    struct phrase calls = {""}, moved = {""};
    if (before->calls != after->calls)
        calls = phrase_format("count %s to %s", phrase_count(before->calls).text,
                              phrase_count(after->calls).text);
    if (before->place.line != after->place.line)
        moved = phrase_format("was line %s", phrase_number(before->place.line).text);
    return phrase_format("%s%s%s", moved.text, moved.text[0] && calls.text[0] ? ", " : "",
                         calls.text);
}

static const struct cost *latest_of(const struct change *change)
{
    return change->after ? change->after : change->before;
}

static void fill_change(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct change *change = row;
    *cell++ = phrase_cost(latest_of(change));
    *cell++ = phrase_cost_time(change->before);
    *cell++ = phrase_cost_time(change->after);
    cell = change_cells(cell, change->before ? change->before->time_ns : 0,
                        change->after ? change->after->time_ns : 0);
    *cell = remark_on(change);
}

static void write_changes(struct page *page, const struct diff *diff)
{
    static const struct grid_column columns[] = {
        {"What", GRID_NAME, false},     {"A", GRID_FIGURE, false},  {"B", GRID_FIGURE, false},
        {"Change", GRID_FIGURE, false}, {"By", GRID_FIGURE, false}, {"Remark", GRID_LABEL, false},
    };
    comparison_grid_write(page, (struct grid){"What changed, largest first", GRID_COLUMNS(columns),
                                              .key_columns = 1,
                                              GRID_ROWS(diff->changes, diff->change_count),
                                              .row_limit = SHOWN_CHANGES, .fill = fill_change});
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
    run_write_remarks(&page, &diff->before, diff->after.measured);
    run_write_remarks(&page, &diff->after, diff->before.measured);
    write_totals(&page, diff);
    write_changes(&page, diff);
    return page_close(&page);
}

static json_t *side_value(const struct cost *cost)
{
    if (!cost)
        return json_null();
    return OBJECT({"line", value_number(cost->place.line)},
                  {"time_s", value_seconds(cost->time_ns)}, {"calls", value_number(cost->calls)},
                  {"estimated", json_boolean(cost->estimated)});
}

static json_t *entry_value(const void *item)
{
    const struct change *change = item;
    return OBJECT({NULL, cost_key_value(latest_of(change))}, {"a", side_value(change->before)},
                  {"b", side_value(change->after)}, {"change_s", change_value(change->change_ns)},
                  {"within_noise", json_boolean(change->within_noise)});
}

json_t *diff_value(const struct diff *diff)
{
    return OBJECT({"a", run_value(&diff->before)}, {"b", run_value(&diff->after)},
                  {"wall_change_s", change_value(diff->after.wall_ns - diff->before.wall_ns)},
                  {"changes", ARRAY(diff->changes, diff->change_count, entry_value)});
}
