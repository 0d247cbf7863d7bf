/* How much of the threads' time was sampled, in which states, and how. */
#include "report/text/hot_phrases.h"
#include "report/text/sections.h"

#include <string.h>

struct state_row {
    const char *label;
    struct sample_figures figures;
};

static void fill_state(const void *row, const void *context, struct phrase *cell)
{
    const struct state_row *state = row;
    const struct analysis *analysis = context;
    *cell++ = phrase_text(state->label);
    sample_cells(cell, &state->figures, analysis->job.time.measured_ns, &analysis->samples);
}

static void write_states(struct page *page, const struct analysis *analysis)
{
    static const char *const labels[SAMPLE_STATE_COUNT] = {
        [SAMPLE_MPI] = "Waiting or working in MPI",
        [SAMPLE_OPENMP_WAIT] = "Waiting in OpenMP",
        [SAMPLE_OPENMP_OVERHEAD] = "OpenMP overhead",
        [SAMPLE_IDLE] = "Waiting for an OpenMP region",
        [SAMPLE_PROFILER] = "In the profiler",
    };
    const struct sample_analysis *samples = &analysis->samples;
    struct state_row rows[SAMPLE_STATE_COUNT + 1] = {
        {"Useful work, sampled on a CPU", samples->in_state[SAMPLE_USEFUL]},
        {"Useful, but off CPU or not sampled", {UNKNOWN, samples->unsampled_ns, UNKNOWN, UNKNOWN}},
    };
    size_t count = 2;
    for (int state = SAMPLE_USEFUL + 1; state < SAMPLE_STATE_COUNT; state++)
        if (samples->in_state[state].time_ns > 0 || samples->in_state[state].events > 0)
            rows[count++] = (struct state_row){labels[state], samples->in_state[state]};
    struct phrase event = phrase_event(samples);
    const struct grid_column columns[] = {{"State", GRID_LABEL, false},
                                          SAMPLE_COLUMNS("Time", "Share", event.text)};
    grid_write(page, &(struct grid){"Samples", GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(rows, count), .row_limit = count, .fill = fill_state,
                                    .context = analysis});
}

static void write_method(struct page *page, const struct sample_analysis *samples)
{
    const struct sampling_row *method = samples->method;
    if (!method)
        return;
    struct phrase events = {""};
    if (samples->has_events)
        events = phrase_format(
            " There are %s of %s, one for each %s.",
            phrase_count_of(samples->in_state[SAMPLE_USEFUL].event_samples, "useful sample").text,
            phrase_event(samples).text, phrase_count(method->event_period).text);
    page_paragraph(page, "",
                   "A thread is sampled after each %s of CPU time%s, so not while it sleeps, waits "
                   "for I/O or waits for a core. A count of N samples is uncertain by about the "
                   "square root of N.%s Only useful work is in the hot functions and lines.",
                   phrase_time(method->period_ns).text,
                   strcmp(method->clock, "user") == 0 ? " outside the kernel" : "", events.text);
}

void text_sampling(struct page *page, const struct analysis *analysis)
{
    if (!analysis->samples.measured)
        return;
    write_states(page, analysis);
    write_method(page, &analysis->samples);
}
