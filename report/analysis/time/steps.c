#include "report/analysis/time/steps.h"

#include "common/base/text.h"
#include "common/sources/regions/rows.h"
#include "report/base/catalogue.h"
#include "report/base/figures.h"

#include <math.h>

struct counting {
    const struct steps *steps;
    struct step_counts *counts;
    struct catalogue sites;
};

/* With no site, the calls are of the rest. */
static void add_calls(struct counting *counting, const struct step_site *key, int64_t start_ns,
                      wide_int calls, wide_int time_ns)
{
    const struct steps *steps = counting->steps;
    if (start_ns < 0 || (uint64_t)(start_ns / steps->bin_ns) >= steps->bin_count)
        return;
    size_t bin = (size_t)(start_ns / steps->bin_ns);
    struct step_site *site = key ? catalogue_item(&counting->sites, key) : NULL;
    (site ? site->calls : counting->counts->rest)[bin] += (double)calls / steps->ranks;
    if (site)
        site->time_ns += (double)time_ns;
    counting->counts->all[bin] += (double)calls / steps->ranks;
}

static bool is_poll(const char *name)
{
    return name &&
           text_starts_with_any(name, "MPI_Test MPI_Iprobe MPI_Improbe MPI_Request_get_status "
                                      "MPI_Win_test MPI_Parrived MPI_Win_sync");
}

static bool reads_clock(const char *name)
{
    return name_order(name, "MPI_Wtime") == 0;
}

/* A rank polls for as long as it waits, and may read the clock as often. Timers also come and go
 * with the work that they time, so they count only where other calls do not span the run. */
static bool counts_clock(const struct steps *steps, const struct profile *profile)
{
    uint64_t bins_with_calls = 0;
    FOR_EACH_ROW (timeline_mpi_call_row, row, profile, ROWS_TIMELINE_MPI_CALLS) {
        if (is_poll(row->name))
            return false;
        uint64_t bin = (uint64_t)(row->start_ns / steps->bin_ns);
        if (row->name && !reads_clock(row->name) && row->calls > 0 && bin < steps->bin_count)
            bins_with_calls |= UINT64_C(1) << bin;
    }
    return 2 * (size_t)__builtin_popcountll(bins_with_calls) < steps->bin_count;
}

static void count_mpi(struct counting *counting, const struct profile *profile)
{
    bool with_clock = counts_clock(counting->steps, profile);
    FOR_EACH_ROW (timeline_mpi_call_row, row, profile, ROWS_TIMELINE_MPI_CALLS)
        if (!is_poll(row->name) && (with_clock || !reads_clock(row->name)))
            add_calls(counting,
                      row->name ? &(struct step_site){row->name, row->module, .offset = row->offset}
                                : NULL,
                      row->start_ns, row->calls, row->time_ns);
}

/* Tasks and mutexes go with the amount of work, and not with the steps. */
static void count_constructs(struct counting *counting, const struct profile *profile)
{
    FOR_EACH_ROW (timeline_construct_row, row, profile, ROWS_TIMELINE_CONSTRUCTS)
        if (row->thread == 0 && row->kind &&
            text_has_word("parallel teams loop sections barrier", row->kind, strlen(row->kind)))
            add_calls(counting, &(struct step_site){row->kind, row->module, .offset = row->offset},
                      row->start_ns, row->count, row->time_ns);
        else if (row->rest)
            add_calls(counting, NULL, row->start_ns, row->count, row->time_ns);
}

struct region_calls {
    int64_t region;
    double calls;
};

static bool lies_in_repeated_region(struct catalogue *regions, const struct profile *profile,
                                    int64_t region)
{
    for (size_t depth = 0; depth < profile->sets[ROWS_NAMED_REGIONS].count; depth++) {
        const struct named_region_row *row =
            profile_find(profile, ROWS_NAMED_REGIONS, &(struct named_region_row){.region = region});
        if (!row || row->parent == UNKNOWN)
            break;
        region = row->parent;
        const struct region_calls *outer =
            catalogue_item(regions, &(struct region_calls){region, 0});
        if (outer && outer->calls >= 2 * LEAST_STEPS)
            return true;
    }
    return false;
}

/* Only the outermost that repeat, since a step may be slow for needing more iterations. */
static void count_regions(struct counting *counting, const struct profile *profile)
{
    struct catalogue regions = CATALOGUE_OF(struct region_calls, calls, counting->sites.arena);
    FOR_EACH_ROW (timeline_region_row, row, profile, ROWS_TIMELINE_REGIONS) {
        struct region_calls *sum = catalogue_item(&regions, &(struct region_calls){row->region, 0});
        if (sum)
            sum->calls += (double)row->calls / counting->steps->ranks;
    }
    FOR_EACH_ROW (timeline_region_row, row, profile, ROWS_TIMELINE_REGIONS)
        if (row->rest || !lies_in_repeated_region(&regions, profile, row->region))
            add_calls(counting, row->rest ? NULL : &(struct step_site){.offset = row->region},
                      row->start_ns, row->calls, row->time_ns);
    catalogue_close(&regions, NULL);
}

double step_clock_ns(const struct steps *steps, enum step_clock clock, size_t fine_bin)
{
    const struct timeline_bin *bin = &steps->timeline->total[fine_bin];
    if (clock == WALL_CLOCK)
        return (double)states_sum_ns(bin->main_ns, ALL_STATES) / steps->ranks;
    /* Another thread may sleep for as long as the job runs. */
    return ((double)states_sum_ns(bin->state_ns, WORK_STATES & ~STATE_BIT(THREAD_BLOCKED)) +
            (double)bin->main_ns[THREAD_BLOCKED]) /
           steps->ranks;
}

double steps_time_ns(const struct steps *steps, enum step_clock clock, size_t first, size_t end)
{
    double ns = 0;
    for (size_t bin = first; bin < end; bin++)
        ns += step_clock_ns(steps, clock, bin);
    return ns;
}

struct steps steps_count(const struct timeline *timeline, const struct job_summary *job,
                         struct arena *arena)
{
    static void (*const counters[STEP_SOURCE_COUNT])(struct counting *, const struct profile *) = {
        count_regions, count_mpi, count_constructs};
    struct steps steps = {timeline, (double)job->present_ranks, .bin_ns = coarse_bin_ns(timeline)};
    while ((timeline->end_ns - 1) / steps.bin_ns >= MOST_COARSE_BINS)
        steps.bin_ns *= 2;
    steps.bin_count = (size_t)((timeline->end_ns - 1) / steps.bin_ns) + 1;
    for (int source = 0; source < STEP_SOURCE_COUNT; source++) {
        struct counting counting = {&steps, &steps.of[source],
                                    CATALOGUE_OF(struct step_site, calls, arena)};
        counters[source](&counting, timeline->profile);
        catalogue_close(&counting.sites, NULL);
        steps.of[source].sites = (struct step_site **)counting.sites.items;
        steps.of[source].site_count = counting.sites.count;
    }
    for (int clock = 0; clock < STEP_CLOCK_COUNT; clock++)
        for (size_t bin = 0; bin < timeline->bin_count; bin++)
            steps.clock_ns[clock][timeline_edge_ns(timeline, bin) / steps.bin_ns] +=
                step_clock_ns(&steps, clock, bin);
    return steps;
}

double range_sum(const double by_bin[MOST_COARSE_BINS], struct bin_range range)
{
    double sum = 0;
    for (size_t bin = range.first; bin < range.end; bin++)
        sum += by_bin[bin];
    return sum;
}

struct span span_of_range(const struct steps *steps, struct bin_range range)
{
    const struct timeline *timeline = steps->timeline;
    return span_of_bins(timeline,
                        timeline_edge_near(timeline, (int64_t)range.first * steps->bin_ns),
                        timeline_edge_near(timeline, (int64_t)range.end * steps->bin_ns));
}

size_t steps_locate(const struct steps *steps, const double calls[MOST_COARSE_BINS],
                    struct bin_range range, struct pace_change change)
{
    struct span span = span_of_range(steps, range);
    size_t edge = timeline_edge_near(steps->timeline, span.from_ns);
    size_t end = timeline_edge_near(steps->timeline, span.to_ns);
    double all_ns = range_sum(steps->clock_ns[change.clock], range);
    double left_ns =
        (range_sum(calls, range) - change.after * all_ns) / (change.before - change.after);
    for (; edge < end && left_ns > step_clock_ns(steps, change.clock, edge) / 2; edge++)
        left_ns -= step_clock_ns(steps, change.clock, edge);
    return edge;
}

struct main_loop steps_main_loop(const struct steps *steps)
{
    struct main_loop loop = {.range = {steps->bin_count, 0}};
    double most_calls = 0;
    for (const struct step_counts *of = steps->of; of < steps->of + STEP_SOURCE_COUNT; of++)
        for (size_t index = 0; index < of->site_count; index++) {
            const double *calls = of->sites[index]->calls;
            double sum = 0, bins = 0;
            for (size_t bin = 0; bin < steps->bin_count; bin++) {
                sum += calls[bin];
                bins += calls[bin] > 0;
            }
            if (sum < LEAST_STEPS || bins < 2)
                continue;
            most_calls = fmax(most_calls, sum);
            for (size_t bin = 0; bin < steps->bin_count; bin++)
                loop.calls[bin] += calls[bin];
        }
    for (size_t bin = 0; bin < steps->bin_count; bin++)
        if (loop.calls[bin] > 0)
            loop.range = (struct bin_range){min_u64(loop.range.first, bin), bin + 1};
    if (most_calls == 0)
        return (struct main_loop){0};
    loop.step_ns = range_sum(steps->clock_ns[WALL_CLOCK], loop.range) / most_calls;
    return loop;
}
