#include "report/findings/when.h"

#include "report/findings/delays.h"

/* A span holds this much of the loss, which is that much rarer outside it. */
#define LEAST_SHARE 0.8
#define LEAST_CONTRAST 4.0
enum { LEAST_LEFT_OUT_PERCENT = 5, LEAST_LEFT_OUT_NS = 50 * 1000 * 1000, NEAR_BINS = 2 };

state_set states_of_loss(const struct loss *loss)
{
    switch (loss->largest->kind) {
    case FILE_IO:
        return STATE_BIT(THREAD_IO);
    case BLOCKED:
        return STATE_BIT(THREAD_BLOCKED);
    case SERIAL_CODE:
        return loss->largest->key.name && !construct_is_region(loss->largest->key.name)
                   ? STATE_BIT(THREAD_OPENMP_WAIT)
                   : STATE_BIT(THREAD_IDLE);
    case OPENMP_IMBALANCE:
    case SMALL_REGIONS:
    case SLOW_WAKEUPS:
    case LOCK_CONTENTION:
    case FINE_TASKS:
    case FEW_TASKS:
        return STATE_BIT(THREAD_OPENMP_WAIT) | STATE_BIT(THREAD_OPENMP_OVERHEAD);
    case SHARED_CORES:
    case OVERSUBSCRIPTION:
    case BUSY_HOST:
        return STATE_BIT(THREAD_CPU_WAIT);
    case LOOP_OVERHEAD:
        /* A region is charged with what the ledgers have as work. */
        return construct_is_region(loss->largest->key.name) ? 0 : STATE_BIT(THREAD_OPENMP_OVERHEAD);
    case RANK_IMBALANCE:
    case PICKLING:
    case LIBRARY_LOCK:
    case NUMA_SPREAD:
    case SLOW_STARTUP:
    case SLOW_SHUTDOWN:
        return 0;
    default:
        return STATE_BIT(THREAD_MPI);
    }
}

static double sum_of(const double *ns, size_t first, size_t end)
{
    double sum = 0;
    for (size_t bin = first; bin < end; bin++)
        sum += ns[bin];
    return sum;
}

struct place_times {
    const struct loss *loss;
    int64_t bin_ns;
    struct catalogue sites;
    double ns[MOST_BINS];
    double unsure_ns; /* at sites that other lines come to as well, as callers have no bins */
};

struct site_share {
    const char *name, *module;
    int64_t offset;
    double share; /* of its time that came by the loss's place; negative until it is known */
};

static double share_of_site(const struct loss *loss, const struct group_key *site, bool is_mpi)
{
    const struct diagnosis *diagnosis = loss->diagnosis;
    struct source_place place = charge_place(loss->largest);
    struct routes routes = {0};
    if (is_mpi)
        routes =
            routes_to_site(&diagnosis->analysis->routes, SITE_MPI, site, UNKNOWN, diagnosis->arena);
    double share = 0;
    for (size_t index = 0; index < routes.count; index++) {
        struct source_place own = route_place(&routes.items[index]);
        if (place_order(&own, &place) == 0 || place_order(&routes.items[index].line, &place) == 0)
            share += routes.items[index].share;
    }
    return place_order(&site->place, &loss->largest->key.place) == 0 ? 1 : share;
}

static void add_if_there(struct place_times *times, struct site_share example, bool is_mpi,
                         int64_t start_ns, wide_int ns)
{
    struct site_share *site = example.name ? catalogue_item(&times->sites, &example) : NULL;
    if (!site || start_ns < 0 || start_ns / times->bin_ns >= MOST_BINS)
        return;
    const struct profile *profile = times->loss->diagnosis->analysis->profile;
    if (site->share < 0)
        site->share = share_of_site(
            times->loss,
            &(struct group_key){site->name, UNKNOWN, place_of(profile, site->module, site->offset)},
            is_mpi);
    if (site->share >= LEAST_SHARE)
        times->ns[start_ns / times->bin_ns] += (double)ns;
    else
        times->unsure_ns += site->share * (double)ns;
}

/* Keeps the part of each coarse bin that is the loss's place's. False if the bins know too little
 * of that place. */
static bool keep_to_place(const struct loss *loss, state_set states, double *ns)
{
    const struct timeline *timeline = &loss->diagnosis->analysis->timeline;
    struct place_times times = {loss, coarse_bin_ns(timeline),
                                .sites =
                                    CATALOGUE_OF(struct site_share, share, loss->diagnosis->arena)};
    if (states == STATE_BIT(THREAD_MPI))
        FOR_EACH_ROW (timeline_mpi_call_row, row, timeline->profile, ROWS_TIMELINE_MPI_CALLS)
            add_if_there(&times, (struct site_share){row->name, row->module, row->offset, -1}, true,
                         row->start_ns, row->time_ns);
    else
        FOR_EACH_ROW (timeline_construct_row, row, timeline->profile, ROWS_TIMELINE_CONSTRUCTS)
            add_if_there(&times, (struct site_share){row->kind, row->module, row->offset, -1},
                         false, row->start_ns, row->wait_ns);
    catalogue_close(&times.sites, NULL);
    if (sum_of(times.ns, 0, MOST_BINS) < fmax(loss->cost_ns / 4, 4 * times.unsure_ns))
        return false;
    double all_ns[MOST_BINS] = {0};
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        all_ns[timeline_edge_ns(timeline, bin) / times.bin_ns] += ns[bin];
    for (size_t bin = 0; bin < timeline->bin_count; bin++) {
        int64_t coarse = timeline_edge_ns(timeline, bin) / times.bin_ns;
        ns[bin] *= fmin(times.ns[coarse] / fmax(all_ns[coarse], 1), 1);
    }
    return true;
}

struct window {
    size_t first, end;
};

/* The bins with the greatest sum beyond `level` in each. */
static struct window densest(const double *ns, const double *profiled, size_t count, double level)
{
    struct window best = {0};
    double sum = 0, best_sum = 0;
    for (size_t first = 0, bin = 0; bin < count; bin++) {
        sum += ns[bin] - level * profiled[bin];
        if (sum <= 0) {
            sum = 0;
            first = bin + 1;
        } else if (sum > best_sum) {
            best_sum = sum;
            best = (struct window){first, bin + 1};
        }
    }
    return best;
}

/* A loss that comes in bursts may also be between two of them when the run begins or ends. */
static size_t longest_lull(const double *ns, struct window window, double level)
{
    size_t longest = 0, length = 0;
    for (size_t bin = window.first; bin < window.end; bin++) {
        length = ns[bin] < level ? length + 1 : 0;
        longest = max_u64(longest, length);
    }
    return longest;
}

/* Empty unless one span holds most of the time. */
static struct window window_of(const struct analysis *analysis, const double *ns)
{
    const struct timeline *timeline = &analysis->timeline;
    size_t count = timeline->bin_count;
    double profiled[MOST_BINS]; /* in bins, as the mean rank was */
    for (size_t bin = 0; bin < count; bin++)
        profiled[bin] = (double)states_sum_ns(timeline->total[bin].main_ns, ALL_STATES) /
                        (double)analysis->job.present_ranks / (double)timeline->bin_ns;
    double all_ns = sum_of(ns, 0, count), all_bins = sum_of(profiled, 0, count);
    if (all_ns <= 0 || all_bins <= 0)
        return (struct window){0};
    struct window window = densest(ns, profiled, count, all_ns / all_bins / 2);
    double level = sum_of(ns, window.first, window.end) /
                   fmax(sum_of(profiled, window.first, window.end), 1) / LEAST_CONTRAST;
    struct window sharper = densest(ns, profiled, count, fmax(level, all_ns / all_bins / 2));
    if (sum_of(ns, sharper.first, sharper.end) >= LEAST_SHARE * all_ns)
        window = sharper;

    double within_ns = sum_of(ns, window.first, window.end);
    double bins = sum_of(profiled, window.first, window.end);
    double left_out = fmax(sum_of(profiled, 0, window.first), sum_of(profiled, window.end, count));
    bool is_part = within_ns >= LEAST_SHARE * all_ns &&
                   within_ns * (all_bins - bins) >= LEAST_CONTRAST * (all_ns - within_ns) * bins &&
                   left_out >= all_bins * LEAST_LEFT_OUT_PERCENT / 100 &&
                   left_out * (double)timeline->bin_ns >= LEAST_LEFT_OUT_NS &&
                   left_out > 2 * (double)longest_lull(ns, window, level);
    return is_part ? window : (struct window){0};
}

/* On a busy host ranks wait all the time, but the late one's extra work still shows when. */
static struct window window_of_late_rank(const struct loss *loss, int64_t rank,
                                         const double *lost_ns)
{
    const struct analysis *analysis = loss->diagnosis->analysis;
    const struct timeline *timeline = &analysis->timeline;
    const struct load *load = loads_find(loss->diagnosis->loads, rank);
    if (!load)
        return (struct window){0};
    const struct timeline_bin *own = timeline->ranks[load - loss->diagnosis->loads->items].bins;
    double ns[MOST_BINS];
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        ns[bin] = (double)states_sum_ns(own[bin].state_ns, WORK_STATES) -
                  (double)states_sum_ns(timeline->total[bin].state_ns, WORK_STATES) /
                      (double)analysis->job.present_ranks;
    struct window window = window_of(analysis, ns);
    bool explains =
        sum_of(ns, window.first, window.end) * (double)analysis->job.present_ranks >=
            loss->cost_ns / 4 &&
        sum_of(lost_ns, window.first, window.end) >= sum_of(lost_ns, 0, timeline->bin_count) / 2;
    return explains ? window : (struct window){0};
}

/* One moment is to have one figure in a report. */
static int64_t edge_or_phase(const struct analysis *analysis, size_t edge)
{
    const struct timeline *timeline = &analysis->timeline;
    int64_t ns = timeline_edge_ns(timeline, edge);
    const struct phases *phases = &analysis_of_run(analysis)->phases;
    for (size_t index = 0; index < phases->count; index++) {
        struct span span =
            span_shared(phases->items[index].span, span_of_bins(timeline, 0, timeline->bin_count));
        if (span_is_empty(span))
            continue;
        if (figure_size(span.from_ns - ns) <= NEAR_BINS * (wide_int)timeline->bin_ns)
            return span.from_ns;
        if (figure_size(span.to_ns - ns) <= NEAR_BINS * (wide_int)timeline->bin_ns)
            return span.to_ns;
    }
    return ns;
}

/* Time with no core within MPI and OpenMP has no bins, so it may lie in any wait outside the span.
 */
static bool holds_lack_of_cores(const struct analysis *analysis, struct span span)
{
    const struct time_split *all = &analysis->job.time;
    struct timeline_bin within = span_sum(&analysis->timeline, analysis->timeline.total, span);
    double outside_ns = (double)(all->state_ns[THREAD_CPU_WAIT] - within.state_ns[THREAD_CPU_WAIT]);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        outside_ns += fmin((double)all->no_core_ns[state],
                           (double)(all->state_ns[state] - within.state_ns[state]));
    return outside_ns <= (1 - LEAST_SHARE) * ((double)all->state_ns[THREAD_CPU_WAIT] +
                                              (double)states_sum_ns(all->no_core_ns, ALL_STATES));
}

static struct span span_of_loss(const struct loss *loss, const struct finding *finding)
{
    const struct analysis *analysis = loss->diagnosis->analysis;
    const struct timeline *timeline = &analysis->timeline;
    enum finding_kind kind = loss->largest->kind;
    state_set states = states_of_loss(loss);
    if (kind == SLOWDOWN)
        return analysis->phases.slowdown.span;
    if (!timeline->bin_count || !states)
        return (struct span){0};
    double ns[MOST_BINS] = {0};
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        ns[bin] = (double)states_sum_ns(timeline->total[bin].state_ns, states);
    /* With no bins of its own, a loss must be most of its states' time. */
    const struct delay *delay = kind_is_delay(kind) ? loss->largest->subject : NULL;
    bool has_one_place = !delay || delay->symptoms[0]->cost_ns >= LEAST_SHARE * loss->cost_ns;
    if (loss->largest->key.name && !keep_to_place(loss, states, ns) &&
        loss->cost_ns < LEAST_SHARE * sum_of(ns, 0, timeline->bin_count))
        return (struct span){0};
    struct window window = {0};
    if (delay && culprit_is_busier(&delay->lateness))
        window = window_of_late_rank(loss, finding->cause_rank, ns);
    /* The waits at one of several places do not show when the others were. */
    if (window.end == 0 && has_one_place)
        window = window_of(analysis, ns);
    if (window.end == 0 ||
        (states == STATE_BIT(THREAD_CPU_WAIT) &&
         !holds_lack_of_cores(analysis, span_of_bins(timeline, window.first, window.end))))
        return (struct span){0};
    struct span span = {edge_or_phase(analysis, window.first), edge_or_phase(analysis, window.end)};
    bool is_all = span.from_ns == timeline->start_ns && span.to_ns == timeline->end_ns;
    return is_all                ? (struct span){0}
           : span_is_empty(span) ? span_of_bins(timeline, window.first, window.end)
                                 : span;
}

void finding_set_span(const struct loss *loss, struct finding *finding)
{
    struct span span = span_of_loss(loss, finding);
    finding->from_ns = span_is_empty(span) ? UNKNOWN : span.from_ns;
    finding->to_ns = span_is_empty(span) ? UNKNOWN : span.to_ns;
}

struct phrase phrase_when(const struct analysis *analysis, const struct finding *finding)
{
    if (finding->from_ns == UNKNOWN)
        return phrase_text("");
    struct span span = {finding->from_ns, finding->to_ns};
    return phrase_format(", %s", phrase_from_to(&analysis->timeline, span).text);
}
