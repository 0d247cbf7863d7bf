#include "report/text/timeline.h"

#include "common/base/text.h"
#include "report/base/figures.h"
#include "report/findings/finding.h"

#include <math.h>

enum { LABEL_COLUMNS = 17, STRIP_COLUMNS = 80 };

static struct phrase phrase_stretch(const struct analysis *analysis)
{
    const struct chosen_stretch *stretch = &analysis->stretch;
    const struct timeline *timeline = &analysis_of_run(analysis)->timeline;
    if (!stretch->run)
        return phrase_format("The stretch %s is the whole run.",
                             phrase_from_to(timeline, stretch->span).text);
    struct phrase line = phrase_format("This is only the stretch %s, of a run of %s s.",
                                       phrase_from_to(timeline, stretch->span).text,
                                       phrase_moment(timeline, timeline->end_ns).text);
    if (stretch->by_place)
        text_append(line.text, sizeof line.text,
                    " Findings, sites and code have wider bins, and are %s.",
                    phrase_from_to(timeline, stretch->places_span).text);
    return line;
}

void text_stretch(struct page *page, const struct analysis *analysis)
{
    if (!span_is_empty(analysis->stretch.span))
        page_paragraph(page, "", "%s", phrase_stretch(analysis).text);
}

bool text_names_phases(const struct analysis *analysis)
{
    enum { NEARLY_ALL_PERCENT = 90 };
    const struct phases *phases = &analysis->phases;
    int64_t run_ns = analysis->timeline.end_ns - analysis->timeline.start_ns;
    bool one_is_nearly_all = false, slows = false;
    for (size_t index = 0; index < phases->count; index++) {
        struct span span = phases->items[index].span;
        one_is_nearly_all |= span.to_ns - span.from_ns >= run_ns / 100 * NEARLY_ALL_PERCENT;
        slows |= phases->items[index].kind == PHASE_SLOWDOWN;
    }
    return phases->count > 1 && !analysis->stretch.run && (slows || !one_is_nearly_all);
}

static bool holds_first_finding(const struct phase *phase, const struct findings *findings)
{
    const struct finding *first = findings && findings->count ? findings->items : NULL;
    return first && first->from_ns != UNKNOWN &&
           span_has(phase->span, first->from_ns + (first->to_ns - first->from_ns) / 2);
}

/* A slowdown, or else that of the first finding, or else the longest steady one. */
static const struct phase *phase_to_see(const struct analysis *analysis)
{
    const struct phases *phases = &analysis->phases;
    const struct phase *best = phases->items;
    wide_int best_worth = 0;
    for (const struct phase *phase = best; phase < phases->items + phases->count; phase++) {
        wide_int worth = phase->span.to_ns - phase->span.from_ns;
        if (phase->kind == PHASE_SLOWDOWN)
            return phase;
        if (holds_first_finding(phase, analysis->findings))
            worth += 2 * (wide_int)INT64_MAX;
        if (phase->kind == PHASE_STEADY || phase->kind == PHASE_PERIODIC_OUTPUT)
            worth += INT64_MAX;
        if (worth > best_worth) {
            best_worth = worth;
            best = phase;
        }
    }
    return best;
}

/* Its kind or, where a neighbour is of that kind too, what tells the two apart. */
static struct phrase phrase_phase(const struct phases *phases, const struct phase *phase)
{
    enum { NAME_COLUMNS = 24 };
    bool has_twin = false, shares_code = !phase->hottest;
    for (const struct phase *other = phases->items; other < phases->items + phases->count; other++)
        if ((other == phase + 1 || other + 1 == phase) && other->kind == phase->kind) {
            has_twin = true;
            shares_code |= !other->hottest || other->hottest == phase->hottest;
        }
    if (!has_twin)
        return phrase_text(phase_names[phase->kind].label);
    if (!shares_code)
        return phrase_format("work in %s",
                             phrase_keep_end(phrase_entry(phase->hottest), NAME_COLUMNS).text);
    const wide_int *ns = phase->sum.state_ns;
    return phrase_format("%s useful",
                         phrase_share(ns[THREAD_USEFUL], states_sum_ns(ns, ALL_STATES)).text);
}

/* `end` leads to the command below, and is empty if there is none. */
static struct phrase phrase_phases(const struct analysis *analysis, const char *end)
{
    const struct phases *phases = &analysis->phases;
    struct phrase line = phrase_text("Phases:");
    for (size_t index = 0; index < phases->count; index++)
        text_append(line.text, sizeof line.text, "%s %s until %s s", index ? ", then" : "",
                    phrase_phase(phases, &phases->items[index]).text,
                    phrase_moment(&analysis->timeline, phases->items[index].span.to_ns).text);
    if (strlen(line.text) + strlen(end) < PAGE_COLUMNS)
        return phrase_format("%s.%s", line.text, end);
    return phrase_format("The run has %zu phases, which the report lists.%s", phases->count, end);
}

void text_phases(struct page *page, const struct analysis *analysis)
{
    if (!text_names_phases(analysis))
        return;
    if (!page->options.saved_as) {
        page_paragraph(page, "", "%s", phrase_phases(analysis, "").text);
        return;
    }
    const struct timeline *timeline = &analysis->timeline;
    const struct phase *phase = phase_to_see(analysis);
    const char *end = phase->kind == PHASE_SLOWDOWN ? " To see the slowdown:" : " To see one:";
    page_paragraph(page, "", "%s", phrase_phases(analysis, end).text);
    page_report_command(page, phrase_format(" --from %s --to %s",
                                            phrase_moment(timeline, phase->span.from_ns).text,
                                            phrase_moment(timeline, phase->span.to_ns).text)
                                  .text);
}

size_t text_timeline_lines(const struct analysis *analysis)
{
    return 2 * (size_t)text_names_phases(analysis);
}

struct strip {
    struct page *page;
    const struct timeline *timeline;
    size_t bins_per_column, columns;
    struct timeline_bin sums[STRIP_COLUMNS];
};

static struct span span_of_column(const struct strip *strip, size_t column)
{
    return span_of_bins(strip->timeline, column * strip->bins_per_column,
                        (column + 1) * strip->bins_per_column);
}

static void write_line(struct page *page, const char *label, const char *marks)
{
    size_t length = strlen(marks);
    while (length > 0 && marks[length - 1] == ' ')
        length--;
    fprintf(page->stream, "%-*s%.*s\n", length ? LABEL_COLUMNS : 0, label, (int)length, marks);
}

/* `shares` are from 0 to 1. A line with nothing to see is left out. */
static void write_shares(const struct strip *strip, const char *label, const double *shares)
{
    char marks[STRIP_COLUMNS + 1] = "";
    for (size_t column = 0; column < strip->columns; column++)
        marks[column] = " .:+*#"[shares[column] < 0.02 ? 0 : 1 + (int)fmin(5 * shares[column], 4)];
    if (marks[strspn(marks, " ")])
        write_line(strip->page, label, marks);
}

static void write_states(const struct strip *strip)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        double shares[STRIP_COLUMNS], sum = 0;
        for (size_t column = 0; column < strip->columns; column++) {
            const wide_int *ns = strip->sums[column].state_ns;
            shares[column] = (double)ns[state] / fmax((double)states_sum_ns(ns, ALL_STATES), 1);
            sum += shares[column];
        }
        /* Every job has a trace of most states. */
        if (sum >= 0.25)
            write_shares(strip, state_names[state].label, shares);
    }
}

static void write_output(const struct strip *strip)
{
    enum { LEAST_BYTES = 16 << 10 };
    double shares[STRIP_COLUMNS], most = 0;
    for (size_t column = 0; column < strip->columns; column++)
        most = fmax(most, (double)strip->sums[column].bytes_written);
    if (most < LEAST_BYTES)
        return;
    for (size_t column = 0; column < strip->columns; column++)
        shares[column] = (double)strip->sums[column].bytes_written / most;
    write_shares(strip, "Output, of peak", shares);
}

static void write_pace(const struct strip *strip, const struct phases *phases)
{
    double shares[STRIP_COLUMNS];
    if (!phases->pace_bin_ns)
        return;
    for (size_t column = 0; column < strip->columns; column++) {
        int64_t bin = span_of_column(strip, column).from_ns / phases->pace_bin_ns;
        shares[column] = bin < MOST_COARSE_BINS ? phases->pace[bin] : 0;
    }
    write_shares(strip, "Steps, of peak", shares);
}

/* Each phase's name after a bar, where there is room. */
static void write_phases(const struct strip *strip, const struct phases *phases)
{
    char marks[STRIP_COLUMNS + 1] = "";
    const struct phase *last = NULL;
    size_t letter = 0;
    for (size_t column = 0; column < strip->columns; column++) {
        struct span span = span_of_column(strip, column);
        const struct phase *own = NULL;
        for (size_t index = 0; index < phases->count; index++)
            if (span_has(phases->items[index].span, span.from_ns + (span.to_ns - span.from_ns) / 2))
                own = &phases->items[index];
        struct phrase name = own ? phrase_phase(phases, own) : phrase_text("");
        const char *label = name.text;
        letter = own == last ? letter : 0;
        marks[column] = (char)(own != last ? '|' : label[letter] ? label[letter++] : ' ');
        last = own;
    }
    write_line(strip->page, "Phase", marks);
}

static void write_axis(const struct strip *strip)
{
    enum { TICK_COLUMNS = 16 };
    char marks[STRIP_COLUMNS + 1] = "";
    for (size_t column = 0; column < strip->columns; column += TICK_COLUMNS)
        text_append(marks, sizeof marks, "|%-*.*s", TICK_COLUMNS - 1, TICK_COLUMNS - 1,
                    phrase_moment(strip->timeline, span_of_column(strip, column).from_ns).text);
    write_line(strip->page, "Seconds", marks);
}

void text_strip(struct page *page, const struct analysis *analysis)
{
    const struct timeline *timeline = &analysis->timeline;
    struct strip *strip = arena_array(&page->arena, 1, sizeof *strip);
    if (!strip || !timeline->bin_count)
        return;
    strip->page = page;
    strip->timeline = timeline;
    strip->bins_per_column = (timeline->bin_count + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
    strip->columns = (timeline->bin_count + strip->bins_per_column - 1) / strip->bins_per_column;
    for (size_t column = 0; column < strip->columns; column++)
        strip->sums[column] = span_sum(timeline, timeline->total, span_of_column(strip, column));
    const struct phases *phases = &analysis_of_run(analysis)->phases;
    page_heading(page, "Over time");
    write_states(strip);
    write_output(strip);
    write_pace(strip, phases);
    if (phases->count > 1)
        write_phases(strip, phases);
    write_axis(strip);
    page_paragraph(
        page, "",
        "A column is %s. Its share of thread time: . from 2%%  : 20%%  + 40%%  * 60%%  # 80%%",
        phrase_time((wide_int)strip->bins_per_column * timeline->bin_ns).text);
}

static bool sums_threads(const struct job_summary *job)
{
    for (size_t index = 0; index < job->thread_count; index++)
        if (job->by_thread[index].row->thread == OTHER_THREADS)
            return true;
    return false;
}

void text_stretch_notes(struct page *page, const struct analysis *analysis)
{
    if (!analysis->stretch.run)
        return;
    page_paragraph(page, "- ",
                   "A stretch has only what is kept by time: the states, and the costliest sites, "
                   "constructs, regions and code. Other tables are left out.");
    const struct analysis *by_place = analysis_by_place(analysis);
    wide_int useful_ns = by_place->job.time.state_ns[THREAD_USEFUL];
    if (by_place->samples.measured && by_place->samples.unsampled_ns > useful_ns / 20)
        page_paragraph(page, "- ",
                       "%s of the useful work is in no function here, as it was not sampled or its "
                       "bins had no room for it.",
                       phrase_share(by_place->samples.unsampled_ns, useful_ns).text);
    if (sums_threads(&analysis->job))
        page_paragraph(page, "- ",
                       "Threads other than a rank's first are summed as thread \"other\".");
    if (analysis->stretch.mixes_threads)
        page_paragraph(
            page, "- ",
            "That sum has threads that use neither MPI nor OpenMP, so the stretch has no "
            "parallel efficiency.");
    else if (analysis->job.folded_ranks)
        page_paragraph(page, "- ",
                       "The unlisted ranks enter the stretch's efficiency with their mean, so its "
                       "MPI balance may be lower than is shown.");
}
