/* The tables of a diff. */
#include "report/base/figures.h"
#include "report/compare/common_tables.h"
#include "report/compare/diff_summary.h"
#include "report/compare/output.h"
#include "report/findings/findings.h"
#include "report/tables/cells.h"

#include <math.h>

enum { SHOWN_CHANGES = 20, SHOWN_FINDINGS = 6 };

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
    int state; /* or NOT_RUNNING; negative for a time on the wall clock */
};

ROW_FUNCTION(describe_total, const struct total *total)
{
    const struct diff *diff = row->context;
    PUT(row, NULL, "Time", TEXT(total->label));
    PUT(row, NULL, "A", TIME(total->before_ns));
    PUT(row, NULL, "B", TIME(total->after_ns));
    put_change(row, (struct cell){"wall_change_s", .type = CELL_TIME}, total->before_ns,
               total->after_ns);
    PUT(row, "wall_within_noise", NULL, FLAG(diff->within_noise));
    wide_int ns = total->state < 0 ? 0
                                   : diff->after.mean_thread_ns[total->state] -
                                         diff->before.mean_thread_ns[total->state];
    PUT(row, NULL, "Mean thread", TIME(figure_size(ns)), .sign = figure_order(ns, 0),
        .label = total->state < 0 ? "" : NULL);
}

ROW_FUNCTION(describe_state, const struct total *total)
{
    const struct diff *diff = row->context;
    wide_int from_ns = diff->before.mean_thread_ns[total->state];
    wide_int to_ns = diff->after.mean_thread_ns[total->state];
    PUT(row, "state", NULL,
        TEXT(total->state == NOT_RUNNING ? "not_running" : state_names[total->state].name));
    PUT(row, "a_s", NULL, TIME(from_ns));
    PUT(row, "b_s", NULL, TIME(to_ns));
    put_change(row, (struct cell){"change_s", .type = CELL_TIME}, from_ns, to_ns);
}

static struct total total_of_state(const struct diff *diff, int state)
{
    const struct run *a = &diff->before, *b = &diff->after;
    if (state == NOT_RUNNING)
        return (struct total){"Finished early", a->mean_thread_ns[state] * a->threads,
                              b->mean_thread_ns[state] * b->threads, state};
    return (struct total){state_names[state].label, a->time.state_ns[state],
                          b->time.state_ns[state], state};
}

static void add_totals(struct report_tables *tables, const struct diff *diff)
{
    const struct run *a = &diff->before, *b = &diff->after;
    struct total *totals = arena_array(&tables->arena, 2 + MEAN_THREAD_PARTS, sizeof *totals);
    struct total *states = arena_array(&tables->arena, MEAN_THREAD_PARTS, sizeof *states);
    if (!totals || !states)
        return;
    totals[0] = (struct total){"Wall time", a->wall_ns, b->wall_ns, -1};
    totals[1] = (struct total){"Whole command", a->command_ns, b->command_ns, -1};
    size_t count = 1 + (totals[1].before_ns != UNKNOWN && totals[1].after_ns != UNKNOWN);
    size_t state_count = 0;
    state_set shown = a->analysis->job.notable_states | b->analysis->job.notable_states;
    if (!runs_are_alike_in(
            a, b,
            (double)figure_max(a->mean_thread_ns[NOT_RUNNING], b->mean_thread_ns[NOT_RUNNING])))
        shown |= STATE_BIT(NOT_RUNNING);
    for (int state = 0; state < MEAN_THREAD_PARTS; state++) {
        totals[count] = states[state_count] = total_of_state(diff, state);
        count += state_is_in(state, shown);
        state_count += state == NOT_RUNNING || state_is_in(state, a->analysis->job.measured_states);
    }
    /* Scripts have the states' sums in each run's own object. */
    ADD_TABLE(tables, "", NULL, "Wall time, and time summed over all threads",
              ITEMS(totals, 1, describe_total), .shown = ITEMS(totals, count, describe_total),
              .form = TABLE_RECORD, .context = diff);
    ADD_TABLE(tables, "mean_thread", NULL, NULL, ITEMS(states, state_count, describe_state),
              .context = diff);
}

ROW_FUNCTION(describe_factor, const struct shown_factor *shown)
{
    const struct diff *diff = row->context;
    double from = diff->before.efficiency.factors[shown->factor];
    double to = diff->after.efficiency.factors[shown->factor];
    PUT(row, NULL, "Factor", TEXT(shown->label));
    PUT(row, NULL, "A", FACTOR(from));
    PUT(row, NULL, "B", FACTOR(to));
    PUT(row, NULL, "Points", REAL(fabs(to - from)),
        .label = from < 0 || to < 0 ? "" : LABEL(row, phrase_format("%+.1f", 100 * (to - from))));
}

static void add_efficiency(struct report_tables *tables, const struct diff *diff)
{
    if (diff->before.efficiency.factors[EFFICIENCY_PARALLEL] >= 0 &&
        diff->after.efficiency.factors[EFFICIENCY_PARALLEL] >= 0)
        ADD_TABLE(tables, "", NULL, "Efficiency",
                  ITEMS(shown_factors, SHOWN_FACTORS, describe_factor), .form = TABLE_VIEW,
                  .context = diff);
}

static const struct {
    const char *name, *label;
} fates[FINDING_FATE_COUNT] = {
    [FINDING_GONE] = {"gone", "Gone"},          [FINDING_NEW] = {"new", "New"},
    [FINDING_SMALLER] = {"smaller", "Smaller"}, [FINDING_LARGER] = {"larger", "Larger"},
    [FINDING_SAME] = {"same", "In both"},       [FINDING_UNKNOWN] = {"unknown", NULL},
};

static void put_finding_side(struct table_row *row, const char *field,
                             const struct finding_side *side)
{
    if (!side->finding) {
        PUT(row, field, NULL, NO_OBJECT);
        return;
    }
    size_t object = row_open_object(row, field);
    PUT(row, "line", NULL, NUMBER(side->finding->place.line));
    PUT(row, "severity", NULL, TEXT(side->finding->severity));
    PUT(row, "cost_s", NULL, TIME(side->cost_ns));
    PUT(row, "gain_s", NULL, TIME(side->gain_ns));
    PUT(row, "text", NULL, TEXT(side->finding->text));
    row_close_object(row, object);
}

ROW_FUNCTION(describe_finding, const struct finding_change *change)
{
    const struct finding *latest = finding_change_latest(change);
    PUT(row, "change", NULL, TEXT(fates[change->fate].name));
    PUT(row, "kind", NULL, TEXT(latest->kind));
    PUT(row, "title", NULL, TEXT(latest->parts[PART_TITLE]));
    put_place_fields(row, &latest->place);
    put_finding_side(row, "a", &change->before);
    put_finding_side(row, "b", &change->after);
    PUT(row, "within_noise", NULL, FLAG(change->within_noise));
}

ROW_FUNCTION(describe_summary, const char *text)
{
    PUT(row, "summary", NULL, TEXT(text));
}

static void add_summary(struct report_tables *tables, const struct diff *diff)
{
    struct diff_summary summary = diff_summarize(diff);
    const char *text =
        tables_text(tables, "%s%s%s%s%s", summary.time, summary.why[0] ? " " : "", summary.why,
                    summary.efficiency[0] ? " " : "", summary.efficiency);
    ADD_TABLE(tables, "", NULL, NULL, ITEMS(text, 1, describe_summary), .form = TABLE_RECORD);
    ADD_TABLE(tables, "findings", NULL, NULL,
              ITEMS(diff->findings.items, diff->findings.count, describe_finding));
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
    size_t object = row_open_object(row, "efficiency");
    put_efficiency(row, &run->efficiency, false);
    row_close_object(row, object);
}

static const struct cost *cost_of(const void *change)
{
    return change_latest(change);
}

static bool is_unchanged(const void *change)
{
    return ((const struct change *)change)->amount == 0;
}

/* Whether the time outside the run is about the same. */
static bool start_alike(const struct diff *diff)
{
    const struct run *a = &diff->before, *b = &diff->after;
    wide_int change_ns = (b->command_ns - b->wall_ns) - (a->command_ns - a->wall_ns);
    return a->command_ns != UNKNOWN && b->command_ns != UNKNOWN &&
           runs_are_alike_in(a, b, (double)figure_size(change_ns));
}

static struct report_tables tables_of(const struct diff *diff, bool all_rows)
{
    struct report_tables tables = {0};
    add_summary(&tables, diff);
    ADD_TABLE(&tables, "a", NULL, NULL, ITEMS(&diff->before, 1, describe_run),
              .form = TABLE_RECORD);
    ADD_TABLE(&tables, "b", NULL, NULL, ITEMS(&diff->after, 1, describe_run), .form = TABLE_RECORD);
    add_totals(&tables, diff);
    add_efficiency(&tables, diff);
    tables_add_costs(&tables,
                     &(struct cost_rows){ITEMS(diff->changes, diff->change_count, describe_change),
                                         cost_of, is_unchanged, "changes", "other_changes",
                                         "What changed, largest first", "largest change first",
                                         .main_limit = SHOWN_CHANGES,
                                         .omits_startup = start_alike(diff)},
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

static struct phrase phrase_gains(const struct finding_change *change)
{
    wide_int from_ns = change->before.gain_ns, to_ns = change->after.gain_ns;
    if (from_ns > 0 && to_ns > 0)
        return phrase_format(" A fix would save %s in A, and %s in B.", phrase_time(from_ns).text,
                             phrase_time(to_ns).text);
    if (from_ns > 0 || to_ns > 0)
        return phrase_format(" A fix would save %s in %s.",
                             phrase_time(figure_max(from_ns, to_ns)).text, from_ns > 0 ? "A" : "B");
    return phrase_text("");
}

static void write_finding(struct page *page, const struct finding_change *change)
{
    const struct finding *finding = finding_change_latest(change);
    const struct source_place *place =
        place_is_unknown(&finding->cause_place) ? &finding->place : &finding->cause_place;
    const char *label = fates[change->fate].label, *remark = "";
    if (change->fate == FINDING_UNKNOWN) {
        label = change->before.finding ? "In A" : "In B";
        remark = change->before.finding ? " B could not show this." : " A could not show this.";
    } else if (change->within_noise) {
        remark = " So small a finding can come and go by chance.";
    }
    bool has_place = !place_is_unknown(place);
    page_paragraph(page, phrase_format("  %-9s", label).text, "%s%s%s.%s%s",
                   finding->parts[PART_TITLE], has_place ? ", in " : "",
                   has_place ? phrase_place(place).text : "", phrase_gains(change).text, remark);
}

static void write_summary(struct page *page, const struct diff *diff)
{
    struct diff_summary summary = diff_summarize(diff);
    fputc('\n', page->stream);
    page_paragraph(page, "", "%s", summary.time);
    page_paragraph(page, "", "%s", summary.why);
    page_paragraph(page, "", "%s", summary.efficiency);
    size_t count = diff->findings.count;
    size_t shown = page->options.all_rows ? count : min_u64(count, SHOWN_FINDINGS);
    if (count)
        page_heading(page, "Findings");
    else if (!diff->before.analysis->findings->withheld &&
             !diff->after.analysis->findings->withheld)
        page_paragraph(page, "", "Neither run has a finding.");
    for (size_t index = 0; index < shown; index++)
        write_finding(page, &diff->findings.items[index]);
    if (shown < count)
        page_paragraph(page, "", "Left out: %s. To see every one, add --all.",
                       phrase_count_of((int64_t)(count - shown), "finding").text);
}

bool diff_write_text(const struct diff *diff, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    write_run(&page, "A: ", &diff->before);
    write_run(&page, "B: ", &diff->after);
    runs_write_remarks(&page, (const struct run *[]){&diff->before, &diff->after}, 2);
    write_summary(&page, diff);
    struct report_tables tables = tables_of(diff, options.all_rows);
    return comparison_finish_text(&page, &tables);
}

bool diff_write_json(const struct diff *diff, FILE *stream)
{
    struct report_tables tables = tables_of(diff, true);
    return comparison_write_json("mpiprof-diff", &tables, stream);
}
