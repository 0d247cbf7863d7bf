/* The calls that a job repeats stand for its steps. Where they begin, end, pause or slow down
 * gives the outline. A phase also ends where the states change and stay changed, so a checkpoint
 * that keeps coming back is part of one phase. A run with no sure change is one steady phase. */
#include "report/analysis/time/phases.h"

#include "common/base/text.h"
#include "report/analysis/own_code.h"
#include "report/analysis/time/changes.h"
#include "report/base/figures.h"

#include <math.h>

const struct phase_names phase_names[PHASE_KIND_COUNT] = {
    [PHASE_STARTUP] = {"startup", "start-up"},
    [PHASE_STEADY] = {"steady", "steady"},
    [PHASE_PERIODIC_OUTPUT] = {"periodic_output", "steady with output"},
    [PHASE_SLOWDOWN] = {"slowdown", "slowdown"},
    [PHASE_PAUSE] = {"pause", "no steps"},
    [PHASE_ENDING] = {"ending", "ending"},
};

/* A phase is at least this long in each way. */
enum { LEAST_BINS = 4, LEAST_PERCENT = 3, LEAST_NS = 50 * 1000 * 1000, LEAST_STEPS_IN_PHASE = 3 };

/* In fine edges. */
struct outline {
    const struct steps *steps;
    const struct job_summary *job;
    struct main_loop loop;
    size_t least_bins;
    size_t first, end;           /* of the profiled time */
    size_t loop_first, loop_end; /* within that */
    size_t slow_first, slow_end; /* equal if there is no slowdown */
    bool is_change[MOST_BINS + 1];
};

static size_t fine_bins_in_coarse(const struct steps *steps)
{
    return (size_t)(steps->bin_ns / steps->timeline->bin_ns);
}

static size_t distance(size_t a, size_t b)
{
    return a > b ? a - b : b - a;
}

/* The states show a change more sharply than the counts of calls do. */
static size_t change_near(const struct outline *outline, size_t edge)
{
    size_t best = edge, least = fine_bins_in_coarse(outline->steps) + 1;
    for (size_t each = outline->first; each < outline->end; each++)
        if (outline->is_change[each] && distance(each, edge) < least) {
            least = distance(each, edge);
            best = each;
        }
    return best;
}

static size_t longest_pause_bins(const struct outline *outline)
{
    size_t longest = 0, length = 0;
    for (size_t bin = outline->loop.range.first; bin < outline->loop.range.end; bin++) {
        length = outline->loop.calls[bin] > 0 ? 0 : length + 1;
        longest = max_u64(longest, length);
    }
    return longest * fine_bins_in_coarse(outline->steps);
}

/* Where in its first or last bin the loop begins or ends, going by its pace in the next ones. */
static size_t edge_of_loop(const struct outline *outline, bool is_start)
{
    enum { NEIGHBOURS = 3 };
    const struct steps *steps = outline->steps;
    struct bin_range all = outline->loop.range;
    size_t bin = is_start ? all.first : all.end - 1;
    size_t count = min_u64(NEIGHBOURS, all.end - all.first - 1);
    struct bin_range next = is_start ? (struct bin_range){bin + 1, bin + 1 + count}
                                     : (struct bin_range){bin - count, bin};
    double pace = fmax(range_sum(outline->loop.calls, next), 1) /
                  fmax(range_sum(steps->clock_ns[WORK_CLOCK], next), 1);
    struct pace_change change = {WORK_CLOCK, is_start ? 0 : pace, is_start ? pace : 0};
    return change_near(outline, steps_locate(steps, outline->loop.calls,
                                             (struct bin_range){bin, bin + 1}, change));
}

static bool has_finished(const struct job_summary *job)
{
    return text_has_word("finalize exit", job->row->end, strlen(job->row->end));
}

/* Whether some bins with no calls may be only one step, which other jobs held up. `step_ns` is the
 * time of a step in `range`. */
static bool may_be_held_up(const struct outline *outline, size_t first, size_t end, double step_ns,
                           struct bin_range range)
{
    const struct steps *steps = outline->steps;
    double work_ns = step_ns * range_sum(steps->clock_ns[WORK_CLOCK], range) /
                     fmax(range_sum(steps->clock_ns[WALL_CLOCK], range), 1);
    return (end < outline->end || has_finished(outline->job)) &&
           steps_time_ns(steps, WORK_CLOCK, first, end) < LEAST_STEPS_IN_PHASE * work_ns &&
           steps_time_ns(steps, WALL_CLOCK, first, end) <= 2 * most_starved_ns(outline->job);
}

static void find_loop(struct outline *outline)
{
    outline->loop_first = outline->first;
    outline->loop_end = outline->end;
    if (outline->loop.range.end == 0)
        return;
    /* Within one coarse bin, a late start may be only a slow first step. */
    size_t least_bins = max_u64(max_u64(outline->least_bins, 2 * longest_pause_bins(outline)),
                                fine_bins_in_coarse(outline->steps));
    size_t first = edge_of_loop(outline, true), end = edge_of_loop(outline, false);
    if (first >= end)
        return;
    const struct main_loop *loop = &outline->loop;
    if (outline->is_change[first] ||
        (first >= outline->first + least_bins &&
         !may_be_held_up(outline, outline->first, first, loop->step_ns, loop->range)))
        outline->loop_first = first;
    if (outline->is_change[end] ||
        (end + least_bins <= outline->end &&
         !may_be_held_up(outline, end, outline->end, loop->step_ns, loop->range)))
        outline->loop_end = end;
}

static void clear_changes(struct outline *outline, size_t first, size_t end)
{
    for (size_t edge = first; edge <= min_u64(end, MOST_BINS); edge++)
        outline->is_change[edge] = false;
}

/* The start-up, the ending and the slowdown are one phase each, whatever changes within them. */
static void set_changes(struct outline *outline, struct slowdown *slowdown)
{
    const struct timeline *timeline = outline->steps->timeline;
    size_t margin = fine_bins_in_coarse(outline->steps);
    clear_changes(outline, 0, outline->loop_first);
    clear_changes(outline, outline->loop_end, MOST_BINS);
    if (!span_is_empty(slowdown->span)) {
        size_t first = timeline_edge_near(timeline, slowdown->span.from_ns);
        size_t end = timeline_edge_near(timeline, slowdown->span.to_ns);
        /* A construct is counted as it begins, so the last slow step may come after all calls. */
        size_t step_bins = (size_t)fmin(slowdown->period_ns / (double)timeline->bin_ns, MOST_BINS);
        if (outline->loop_end + 2 * step_bins >= outline->end ||
            may_be_held_up(outline, outline->loop_end, outline->end, slowdown->period_ns,
                           slowdown->slow_bins))
            outline->loop_end = outline->end;
        bool is_to_end =
            slowdown->slow_bins.end >= outline->loop.range.end || end + margin >= outline->loop_end;
        outline->slow_first = first;
        outline->slow_end = is_to_end ? outline->loop_end : end;
        outline->loop_first = min_u64(outline->loop_first, first);
        outline->slow_end = outline->slow_end > first ? outline->slow_end : end;
        slowdown->span = span_of_bins(timeline, first, outline->slow_end);
        clear_changes(outline, excess_u64(first, margin), outline->slow_end + margin);
        outline->is_change[first] = outline->is_change[outline->slow_end] = true;
    }
    outline->is_change[outline->loop_first] = outline->is_change[outline->loop_end] = true;
    outline->is_change[outline->end] = true;
}

/* The time with the profile stopped does not make a phase long enough. */
static void drop_unprofiled_phases(struct outline *outline)
{
    const struct steps *steps = outline->steps;
    double ns = 0, least_ns = (double)outline->least_bins * (double)steps->timeline->bin_ns / 2;
    for (size_t first = outline->first, end = first + 1; end <= outline->end; end++) {
        ns += step_clock_ns(steps, WALL_CLOCK, end - 1);
        if (!outline->is_change[end])
            continue;
        bool is_slow = first == outline->slow_first && end == outline->slow_end;
        if (ns < least_ns && !is_slow && end != outline->end && end != outline->slow_first) {
            outline->is_change[end] = false;
            continue;
        }
        if (ns < least_ns && !is_slow && first != outline->first && first != outline->slow_end)
            outline->is_change[first] = false;
        first = end;
        ns = 0;
    }
}

static bool has_steps(const struct outline *outline, size_t first, size_t end)
{
    const struct steps *steps = outline->steps;
    struct span span = span_of_bins(steps->timeline, first, end);
    size_t bins = 0, with_calls = 0;
    for (size_t bin = 0; outline->loop.range.end && bin < steps->bin_count; bin++) {
        struct span own = span_of_range(steps, (struct bin_range){bin, bin + 1});
        bool is_inside =
            !span_is_empty(own) && own.from_ns >= span.from_ns && own.to_ns <= span.to_ns;
        bins += is_inside;
        with_calls += is_inside && outline->loop.calls[bin] > 0;
    }
    return 4 * with_calls >= bins;
}

static enum phase_kind kind_of(const struct outline *outline, size_t first, size_t end)
{
    if (first == outline->slow_first && end == outline->slow_end)
        return PHASE_SLOWDOWN;
    bool is_alone = first == outline->first && end == outline->end;
    bool pauses = !is_alone && (end <= outline->loop_first || first >= outline->loop_end ||
                                !has_steps(outline, first, end));
    bool is_short = 4 * (end - first) < outline->end - outline->first;
    if (timeline_edge_ns(outline->steps->timeline, first) == 0 &&
        (pauses || (is_short && end != outline->slow_first)))
        return PHASE_STARTUP;
    return !pauses ? PHASE_STEADY : end == outline->end ? PHASE_ENDING : PHASE_PAUSE;
}

struct function_time {
    const struct code_function *function;
    wide_int ns;
};

/* In the coarse bins that lie within the span. */
static const struct code_function *hottest_in(const struct timeline *timeline, struct span span,
                                              const struct code *code, struct arena *arena)
{
    struct catalogue functions = CATALOGUE_OF(struct function_time, ns, arena);
    const struct function_time *hottest = NULL;
    FOR_EACH_ROW (timeline_sample_row, row, timeline->profile, ROWS_TIMELINE_SAMPLES) {
        if (!span_has(span, row->start_ns) ||
            (row->width_ns > span.to_ns - row->start_ns && span.to_ns < timeline->end_ns))
            continue;
        struct own_call call = own_call_of(code_listed_path(code, row->stack));
        struct function_time *sum =
            call.step
                ? catalogue_item(&functions, &(struct function_time){own_call_function(call), 0})
                : NULL;
        if (!sum)
            continue;
        figure_add(&sum->ns, row->time_ns);
        hottest = hottest && hottest->ns >= sum->ns ? hottest : sum;
    }
    catalogue_close(&functions, NULL);
    return hottest ? hottest->function : NULL;
}

static struct phase phase_of(const struct outline *outline, size_t first, size_t end)
{
    const struct timeline *timeline = outline->steps->timeline;
    struct phase phase = {kind_of(outline, first, end), span_of_bins(timeline, first, end),
                          .output = {UNKNOWN, UNKNOWN}};
    phase.sum = span_sum(timeline, timeline->total, phase.span);
    if (phase.kind == PHASE_STEADY || phase.kind == PHASE_SLOWDOWN)
        phase.output = periodic_output_find(outline->steps, first, end);
    if (phase.kind == PHASE_STEADY && phase.output.count != UNKNOWN)
        phase.kind = PHASE_PERIODIC_OUTPUT;
    /* A job that has not finished may have hung there. */
    if (phase.kind == PHASE_ENDING && !has_finished(outline->job))
        phase.kind = PHASE_PAUSE;
    return phase;
}

static void set_pace(struct phases *phases, const struct outline *outline)
{
    const struct steps *steps = outline->steps;
    double most = 0;
    for (size_t bin = 0; bin < steps->bin_count; bin++) {
        /* The last bin may be too short to show a pace. */
        double wall_ns = steps->clock_ns[WALL_CLOCK][bin];
        phases->pace[bin] = bin > 0 && wall_ns > 0 && wall_ns < (double)steps->bin_ns / 2
                                ? phases->pace[bin - 1]
                                : outline->loop.calls[bin] / fmax(wall_ns, 1);
        most = fmax(most, phases->pace[bin]);
    }
    for (size_t bin = 0; most > 0 && bin < steps->bin_count; bin++)
        phases->pace[bin] /= most;
    phases->pace_bin_ns = most > 0 ? steps->bin_ns : 0;
}

static bool is_profiled(const struct timeline *timeline, size_t bin)
{
    return states_sum_ns(timeline->total[bin].state_ns, ALL_STATES) > 0;
}

struct phases phases_find(const struct timeline *timeline, const struct job_summary *job,
                          const struct code *code, struct arena *arena)
{
    struct phases phases = {0};
    struct steps *steps = arena_array(arena, 1, sizeof *steps);
    if (!steps || !timeline->bin_count || job_runs(job->row) > 1 || arena->out_of_memory)
        return phases;
    *steps = steps_count(timeline, job, arena);
    struct outline outline = {steps, job, steps_main_loop(steps), .end = timeline->bin_count};
    while (outline.first < outline.end && !is_profiled(timeline, outline.first))
        outline.first++;
    while (outline.end > outline.first && !is_profiled(timeline, outline.end - 1))
        outline.end--;
    double least_ns =
        fmin(fmax(LEAST_NS, LEAST_STEPS_IN_PHASE * outline.loop.step_ns), (double)timeline->end_ns);
    outline.least_bins = max_u64(max_u64(LEAST_BINS, timeline->bin_count * LEAST_PERCENT / 100),
                                 (uint64_t)(least_ns / (double)timeline->bin_ns));
    changes_mark(outline.is_change, timeline, job, outline.least_bins, arena);
    find_loop(&outline);
    phases.slowdown = slowdown_find(steps, job, code, arena);
    set_changes(&outline, &phases.slowdown);
    drop_unprofiled_phases(&outline);
    for (size_t first = outline.first, end = first + 1; end <= outline.end; end++) {
        if (!outline.is_change[end])
            continue;
        struct phase phase = phase_of(&outline, first, end);
        phase.hottest = hottest_in(timeline, phase.span, code, arena);
        ARENA_APPEND(arena, phases.items, phases.count, phase);
        first = end;
    }
    set_pace(&phases, &outline);
    return phases;
}
