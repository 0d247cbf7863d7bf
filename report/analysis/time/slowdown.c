/* Compares the pace of the same calls in earlier and later coarse bins. Other jobs on the host
 * also slow steps down, so a change counts only if it shows in the program's own work, or is
 * well beyond what the time with no core could explain. Steps that only come to make more calls,
 * as when a solver needs more iterations, keep their pace and are no slowdown. */
#include "report/analysis/time/slowdown.h"

#include "report/base/figures.h"

#include <math.h>

/* A core that is shared also runs the same work more slowly, though not by half. */
static const double least_factor[STEP_CLOCK_COUNT] = {[WALL_CLOCK] = 1.5, [WORK_CLOCK] = 2};

/* Less is the old pace still, or again. */
#define NOTABLE_FACTOR 1.25
#define LEAST_EXTRA_NS 50e6
#define LEAST_EXTRA_SHARE 0.05
#define MOST_NEW_CALLS 0.25
#define STEEP_FACTOR 4
#define NEARLY_ALL 0.95

struct search {
    const struct steps *steps;
    const struct step_counts *counts;
    enum step_clock clock;
    struct bin_range stepping; /* from the first call to the last */
};

/* The bin between the two ranges holds the change, and is in neither. */
struct candidate {
    struct search search;
    struct bin_range before, slow;
    double extra_ns; /* of wall time */
};

static double pace_by(const struct search *search, enum step_clock clock, struct bin_range range)
{
    return range_sum(search->counts->all, range) /
           fmax(range_sum(search->steps->clock_ns[clock], range), 1);
}

static double pace_in(const struct search *search, struct bin_range range)
{
    return pace_by(search, search->clock, range);
}

static struct bin_range one_bin(size_t bin)
{
    return (struct bin_range){bin, bin + 1};
}

static double factor_by(const struct candidate *candidate, enum step_clock clock)
{
    return pace_by(&candidate->search, clock, candidate->before) /
           pace_by(&candidate->search, clock, candidate->slow);
}

/* With the bins that hold the change and any recovery. */
static struct bin_range affected(const struct candidate *candidate)
{
    return (struct bin_range){candidate->before.end,
                              min_u64(candidate->slow.end + 1, candidate->search.stepping.end)};
}

/* The share of either range's calls that the other has no match for. Its rest may be any. */
static double unmatched_share(const struct step_counts *counts, struct bin_range a,
                              struct bin_range b)
{
    double a_calls = range_sum(counts->all, a), b_calls = range_sum(counts->all, b);
    double only_a = -range_sum(counts->rest, b) / b_calls;
    double only_b = -range_sum(counts->rest, a) / a_calls;
    for (size_t index = 0; index < counts->site_count; index++) {
        const double *calls = counts->sites[index]->calls;
        double difference = range_sum(calls, a) / a_calls - range_sum(calls, b) / b_calls;
        *(difference > 0 ? &only_a : &only_b) += fabs(difference);
    }
    return fmax(only_a, only_b);
}

/* Bins in which the clock hardly ran, as other jobs had the cores, show no pace. */
static bool is_stalled(const struct search *search, struct bin_range range)
{
    const double *clock_ns = search->steps->clock_ns[search->clock];
    double bins = (double)(search->stepping.end - search->stepping.first);
    return range_sum(clock_ns, range) < range_sum(clock_ns, search->stepping) / bins / 4;
}

static struct bin_range steady_up_to(const struct search *search, size_t end)
{
    struct bin_range range = one_bin(end - 1);
    for (; range.first > search->stepping.first; range.first--) {
        if (is_stalled(search, one_bin(range.first - 1)) || is_stalled(search, range))
            continue;
        double pace = pace_in(search, one_bin(range.first - 1)), mean = pace_in(search, range);
        if (pace <= mean / least_factor[WALL_CLOCK] || pace >= mean * least_factor[WALL_CLOCK] ||
            unmatched_share(search->counts, one_bin(range.first - 1), range) > MOST_NEW_CALLS)
            break;
    }
    return range;
}

static bool is_slow(const struct search *search, size_t bin, double old_pace)
{
    return is_stalled(search, one_bin(bin)) ||
           pace_in(search, one_bin(bin)) < old_pace / NOTABLE_FACTOR;
}

/* Ends with a bin that has calls. */
static struct bin_range slow_from(const struct search *search, size_t first, double old_pace)
{
    struct bin_range range = {first, first};
    for (size_t bin = first; bin < search->stepping.end && is_slow(search, bin, old_pace); bin++)
        if (search->counts->all[bin] > 0)
            range.end = bin + 1;
    return range;
}

/* Steps are not slow if they stop for a while, or if they are often that slow. */
static bool is_lasting(const struct candidate *candidate)
{
    const struct search *search = &candidate->search;
    double limit = sqrt(pace_in(search, candidate->before) * pace_in(search, candidate->slow));
    size_t with_calls = 0, slow_elsewhere = 0, length = candidate->slow.end - candidate->slow.first;
    struct bin_range own = affected(candidate);
    for (size_t bin = search->stepping.first + 1; bin < search->stepping.end; bin++) {
        bool has_calls = search->counts->all[bin] > 0;
        if (bin >= candidate->slow.first && bin < candidate->slow.end)
            with_calls += has_calls;
        else if ((bin < own.first || bin >= own.end) && has_calls &&
                 !is_stalled(search, one_bin(bin)) && pace_in(search, one_bin(bin)) < limit)
            slow_elsewhere++;
    }
    return with_calls >= 2 + (length > 2) && 2 * slow_elsewhere < length;
}

static bool is_one_bin(struct bin_range range)
{
    return range.end - range.first < 2;
}

/* The worse a slowdown is, the less of the run comes before it. One bin will do if it is clear. */
static bool is_steep_start(const struct candidate *candidate)
{
    const struct search *search = &candidate->search;
    return candidate->before.first == search->stepping.first && search->clock == WORK_CLOCK &&
           range_sum(search->counts->all, candidate->slow) > 0 &&
           factor_by(candidate, WORK_CLOCK) >= STEEP_FACTOR;
}

static bool try_change_in(const struct search *search, size_t bin, double starved_ns,
                          struct candidate *candidate)
{
    const struct steps *steps = search->steps;
    if (search->counts->all[bin - 1] <= 0 && !is_stalled(search, one_bin(bin - 1)))
        return false;
    *candidate = (struct candidate){*search, .before = steady_up_to(search, bin)};
    struct bin_range before = candidate->before;
    candidate->slow = slow_from(search, bin + 1, pace_in(search, before));
    if ((is_one_bin(before) && !is_steep_start(candidate)) ||
        range_sum(search->counts->all, before) < LEAST_STEPS || !is_lasting(candidate) ||
        factor_by(candidate, search->clock) < least_factor[search->clock] ||
        factor_by(candidate, WALL_CLOCK) < NOTABLE_FACTOR)
        return false;
    struct bin_range own = affected(candidate);
    double missing_calls =
        pace_in(search, before) * range_sum(steps->clock_ns[search->clock], candidate->slow) -
        range_sum(search->counts->all, candidate->slow);
    candidate->extra_ns = range_sum(steps->clock_ns[WALL_CLOCK], own) -
                          range_sum(search->counts->all, own) / pace_by(search, WALL_CLOCK, before);
    double least_ns = fmax(LEAST_EXTRA_NS, LEAST_EXTRA_SHARE * (double)(steps->timeline->end_ns -
                                                                        steps->timeline->start_ns));
    if (search->clock == WALL_CLOCK)
        least_ns = fmax(least_ns, 2 * starved_ns);
    return missing_calls >= LEAST_STEPS && candidate->extra_ns >= least_ns &&
           unmatched_share(search->counts, before, candidate->slow) <= MOST_NEW_CALLS;
}

static struct candidate search_counts(struct search search, double starved_ns)
{
    search.stepping = (struct bin_range){search.steps->bin_count, 0};
    for (size_t bin = 0; bin < search.steps->bin_count; bin++)
        if (search.counts->all[bin] > 0)
            search.stepping = (struct bin_range){min_u64(search.stepping.first, bin), bin + 1};
    /* A later bin sees only a part of the same slowdown, unless it gives a truer old pace. */
    struct candidate best = {0}, each;
    for (size_t bin = search.stepping.first + 1; bin + 1 < search.stepping.end; bin++)
        if (try_change_in(&search, bin, starved_ns, &each) && each.extra_ns > best.extra_ns)
            best = each;
    /* The loss is the same if the change is taken to be a bin early, but the new pace is not. */
    if (best.search.steps && best.slow.first + 1 < search.stepping.end &&
        try_change_in(&search, best.slow.first, starved_ns, &each) &&
        each.extra_ns >= NEARLY_ALL * best.extra_ns &&
        factor_by(&each, search.clock) > factor_by(&best, search.clock))
        best = each;
    return best;
}

/* Of the sites that slow down as the steps do, the one that takes most time. */
static const struct step_site *main_site(const struct candidate *candidate)
{
    const struct step_counts *counts = candidate->search.counts;
    const struct step_site *best = NULL;
    double scale =
        range_sum(counts->all, candidate->slow) / range_sum(counts->all, candidate->before);
    for (size_t index = 0; index < counts->site_count; index++) {
        const struct step_site *site = counts->sites[index];
        double before = scale * range_sum(site->calls, candidate->before);
        double slow = range_sum(site->calls, candidate->slow);
        bool keeps_pace = fmax(before, slow) <= NOTABLE_FACTOR * fmin(before, slow);
        if (keeps_pace && slow >= 2 && (!best || site->time_ns > best->time_ns))
            best = site;
    }
    return best;
}

static bool has_several_callers(const struct profile *profile, const struct step_site *site)
{
    int64_t stack = UNKNOWN;
    FOR_EACH_ROW (caller_row, row, profile, ROWS_MPI_CALLERS) {
        if (row->module != site->module || row->offset != site->offset || row->stack == UNKNOWN)
            continue;
        if (stack != UNKNOWN && stack != row->stack)
            return true;
        stack = row->stack;
    }
    return false;
}

struct function_times {
    const struct code_function *function;
    double before_ns, during_ns;
};

/* Different parts of a program may come to the same site of a library or a wrapper. Slower steps
 * still do most of the work that they did. */
static bool old_work_goes_on(const struct slowdown *slowdown, const struct steps *steps,
                             const struct code *code, struct arena *arena)
{
    static const double least_sampled_ns = 40e6;
    struct catalogue functions = CATALOGUE_OF(struct function_times, before_ns, arena);
    FOR_EACH_ROW (timeline_sample_row, row, steps->timeline->profile, ROWS_TIMELINE_SAMPLES) {
        const struct call_path *path = code_listed_path(code, row->stack);
        struct function_times *times = catalogue_item(
            &functions, &(struct function_times){.function = path ? path->line->function : NULL});
        if (times && span_has(slowdown->before, row->start_ns))
            times->before_ns += slowdown->scale * (double)row->time_ns;
        /* The first bin still has steps from before the change. */
        if (times && span_has(slowdown->during, row->start_ns) &&
            row->start_ns >= slowdown->span.from_ns)
            times->during_ns += (double)row->time_ns;
    }
    catalogue_close(&functions, NULL);
    double expected_ns = 0, found_ns = 0;
    for (size_t index = 0; index < functions.count; index++) {
        const struct function_times *times = functions.items[index];
        expected_ns += times->before_ns;
        found_ns += times->function ? fmin(times->before_ns, times->during_ns) : times->during_ns;
    }
    return expected_ns < least_sampled_ns || found_ns >= expected_ns / 4;
}

static double bytes_per_call(const struct search *search, struct bin_range range)
{
    const struct timeline *timeline = search->steps->timeline;
    return (double)span_sum(timeline, timeline->total, span_of_range(search->steps, range))
               .bytes_sent /
           range_sum(search->counts->all, range);
}

/* Bytes have fine bins. This is the likeliest edge, if calls came at random at the two paces. */
static size_t locate_by_bytes(const struct search *search, struct bin_range range,
                              struct pace_change change, double bytes_per_call)
{
    const struct timeline *timeline = search->steps->timeline;
    struct span span = span_of_range(search->steps, range);
    size_t best = timeline_edge_near(timeline, span.from_ns);
    double score = 0, best_score = 0;
    for (size_t bin = best; bin < timeline_edge_near(timeline, span.to_ns); bin++) {
        double calls = (double)timeline->total[bin].bytes_sent / bytes_per_call;
        double ns = step_clock_ns(search->steps, change.clock, bin);
        /* Within its bin, the change is likeliest where those calls would have ended. */
        double early_ns = change.before > change.after ? fmin(calls / change.before, ns) : ns;
        score +=
            calls * log(change.before / change.after) - (change.before - change.after) * early_ns;
        if (score > best_score) {
            best_score = score;
            best = bin + (2 * early_ns >= ns);
        }
        score -= (change.before - change.after) * (ns - early_ns);
    }
    return best;
}

/* Bytes that were read late are spread over the bins since, which drags a fall in pace out. This
 * is where the last calls before `edge` would have ended at the old pace. */
static size_t undo_blur(const struct steps *steps, size_t edge, struct pace_change change,
                        double bytes_per_call)
{
    enum { BLURRED_BINS = 8 };
    const struct timeline *timeline = steps->timeline;
    size_t bin = excess_u64(edge, BLURRED_BINS);
    struct span span = span_of_bins(timeline, bin, edge + 2);
    double left_ns = (double)span_sum(timeline, timeline->total, span).bytes_sent / bytes_per_call /
                     change.before;
    for (; bin < edge && left_ns > 0; bin++)
        left_ns -= step_clock_ns(steps, change.clock, bin);
    return bin;
}

/* The change is in `bin`, or next to it. */
static int64_t locate(const struct search *search, size_t bin, struct bin_range earlier,
                      struct bin_range later)
{
    const struct steps *steps = search->steps;
    struct pace_change change = {search->clock, pace_in(search, earlier), pace_in(search, later)};
    struct bin_range near = {bin - 1, min_u64(bin + 2, search->stepping.end)};
    double bytes = bytes_per_call(search, earlier), later_bytes = bytes_per_call(search, later);
    if (bytes > 0 && fmax(bytes, later_bytes) <= NOTABLE_FACTOR * fmin(bytes, later_bytes)) {
        size_t edge = locate_by_bytes(search, near, change, bytes);
        return timeline_edge_ns(steps->timeline, change.before > change.after
                                                     ? undo_blur(steps, edge, change, bytes)
                                                     : edge);
    }
    /* The pace of one bin is surer than that of three. */
    size_t edge = steps_locate(steps, search->counts->all, near, change);
    bin =
        min_u64((uint64_t)(timeline_edge_ns(steps->timeline, edge) / steps->bin_ns), near.end - 1);
    return timeline_edge_ns(steps->timeline,
                            steps_locate(steps, search->counts->all, one_bin(bin), change));
}

static void set_figures(struct slowdown *slowdown)
{
    const struct steps *steps = slowdown->steps;
    const double *calls = steps->of[slowdown->source].all, *wall_ns = steps->clock_ns[WALL_CLOCK];
    struct bin_range before = slowdown->before_bins, slow = slowdown->slow_bins;
    slowdown->factor = range_sum(wall_ns, slow) / range_sum(calls, slow) /
                       fmax(range_sum(wall_ns, before), 1) * range_sum(calls, before);
    slowdown->before = span_of_range(steps, before);
    slowdown->during = span_of_range(steps, slowdown->during_bins);
    slowdown->scale = range_sum(calls, slowdown->during_bins) / range_sum(calls, before);
    if (!slowdown->site || range_sum(slowdown->site->calls, slow) <= 0) {
        slowdown->site = NULL;
        return;
    }
    calls = slowdown->site->calls;
    slowdown->period_before_ns = range_sum(wall_ns, before) / range_sum(calls, before);
    slowdown->period_ns = range_sum(wall_ns, slow) / range_sum(calls, slow);
}

static struct slowdown describe(const struct candidate *candidate, enum step_source source)
{
    const struct search *search = &candidate->search;
    struct bin_range before = candidate->before, slow = candidate->slow;
    struct slowdown slowdown = {
        {locate(search, before.end, before, slow), span_of_range(search->steps, slow).to_ns},
        .factor_is_least = is_one_bin(before),
        .has_more_work = search->clock == WORK_CLOCK,
        .source = source,
        .site = main_site(candidate),
        .steps = search->steps,
        .before_bins = before,
        .slow_bins = slow,
        .during_bins = affected(candidate)};
    if (slowdown.during_bins.end > slow.end && search->counts->all[slow.end] > 0)
        slowdown.span.to_ns = locate(search, slow.end, slow, before);
    set_figures(&slowdown);
    return slowdown;
}

static struct bin_range range_within(struct bin_range range, int64_t bin_ns, struct span span)
{
    return (struct bin_range){max_u64(range.first, (uint64_t)(span.from_ns / bin_ns)),
                              min_u64(range.end, (uint64_t)((span.to_ns - 1) / bin_ns + 1))};
}

struct slowdown slowdown_within(struct slowdown whole, struct span span)
{
    struct slowdown part = whole;
    part.span = span_shared(whole.span, span);
    if (span_is_empty(part.span))
        return (struct slowdown){0};
    part.slow_bins = range_within(whole.slow_bins, whole.steps->bin_ns, span);
    part.during_bins = range_within(whole.during_bins, whole.steps->bin_ns, span);
    if (range_sum(whole.steps->of[whole.source].all, part.slow_bins) <= 0)
        return (struct slowdown){0};
    set_figures(&part);
    /* A few steps give no pace of their own. */
    if (range_sum(whole.steps->of[whole.source].all, part.slow_bins) < LEAST_STEPS) {
        part.factor = whole.factor;
        part.period_ns = whole.period_ns;
    }
    return part;
}

struct rank_calls {
    int64_t rank;
    double before, during;
};

static void add_rank_calls(struct catalogue *ranks, const struct slowdown *slowdown, int64_t rank,
                           int64_t start_ns, wide_int calls)
{
    /* The later half, less the last bin, where a rank that waited makes its closing calls. */
    struct bin_range slow = slowdown->slow_bins;
    struct span during = span_of_range(
        slowdown->steps, (struct bin_range){(slow.first + slow.end - 1) / 2, slow.end - 1});
    struct rank_calls *sums = catalogue_item(ranks, &(struct rank_calls){.rank = rank});
    if (sums && span_has(slowdown->before, start_ns))
        sums->before += (double)calls;
    if (sums && span_has(during, start_ns))
        sums->during += (double)calls;
}

/* The mean pace also falls when some ranks have finished, and the others go on as before. */
static bool ranks_have_dropped_out(const struct slowdown *slowdown, struct arena *arena)
{
    const struct profile *profile = slowdown->steps->timeline->profile;
    struct catalogue ranks = CATALOGUE_OF(struct rank_calls, before, arena);
    FOR_EACH_ROW (timeline_mpi_call_row, row, profile, ROWS_TIMELINE_MPI_CALLS)
        if (slowdown->source == STEPS_OF_MPI)
            add_rank_calls(&ranks, slowdown, row->rank, row->start_ns, row->calls);
    FOR_EACH_ROW (timeline_region_row, row, profile, ROWS_TIMELINE_REGIONS)
        if (slowdown->source == STEPS_OF_REGIONS)
            add_rank_calls(&ranks, slowdown, row->rank, row->start_ns, row->calls);
    FOR_EACH_ROW (timeline_construct_row, row, profile, ROWS_TIMELINE_CONSTRUCTS)
        if (slowdown->source == STEPS_OF_OPENMP)
            add_rank_calls(&ranks, slowdown, row->rank, row->start_ns, row->count);
    catalogue_close(&ranks, NULL);
    double before = 0, going_on = 0, most_during = 0;
    for (size_t index = 0; index < ranks.count; index++) {
        const struct rank_calls *calls = ranks.items[index];
        before += calls->before;
        going_on += calls->during > 0 ? calls->before : 0;
        most_during = fmax(most_during, calls->during);
    }
    return most_during >= LEAST_STEPS && going_on < before &&
           slowdown->factor * going_on < least_factor[WALL_CLOCK] * before;
}

static bool is_of_same_steps(const struct slowdown *slowdown, const struct code *code,
                             struct arena *arena)
{
    const struct timeline *timeline = slowdown->steps->timeline;
    bool is_one_loop = slowdown->source != STEPS_OF_MPI ||
                       (slowdown->site && !has_several_callers(timeline->profile, slowdown->site));
    if (span_is_empty(slowdown->span) || ranks_have_dropped_out(slowdown, arena))
        return false;
    /* A burst of calls that takes no time is a warm-up. */
    if (slowdown->factor_is_least)
        return is_one_loop && slowdown->site &&
               slowdown->span.from_ns - slowdown->before.from_ns >= 2 * timeline->bin_ns;
    return is_one_loop || old_work_goes_on(slowdown, slowdown->steps, code, arena);
}

struct slowdown slowdown_find(const struct steps *steps, const struct job_summary *job,
                              const struct code *code, struct arena *arena)
{
    double starved_ns = most_starved_ns(job);
    for (int source = 0; source < STEP_SOURCE_COUNT; source++)
        for (int clock = STEP_CLOCK_COUNT; clock-- > 0;) {
            struct candidate best = search_counts(
                (struct search){steps, &steps->of[source], .clock = clock}, starved_ns);
            if (!best.search.steps)
                continue;
            struct slowdown slowdown = describe(&best, source);
            if (is_of_same_steps(&slowdown, code, arena))
                return slowdown;
        }
    return (struct slowdown){0};
}
