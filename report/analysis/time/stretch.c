#include "report/analysis/time/stretch.h"

#include "common/base/text.h"
#include "common/profile/registry.h"
#include "common/profile/rows/fold_rows.h"
#include "report/analysis/time/stall.h"
#include "report/analysis/time/stretch_callers.h"
#include "report/analysis/time/stretch_places.h"
#include "report/base/figures.h"

#include <errno.h>

/* The coarse bins within the span, so that nothing is blamed on it that came before or after. If
 * none fits, those around it. */
static struct span coarse_span(const struct timeline *timeline, struct span span)
{
    int64_t bin_ns = coarse_bin_ns(timeline);
    int64_t first_ns = span.from_ns / bin_ns * bin_ns, last_ns = span.to_ns / bin_ns * bin_ns;
    struct span within = {first_ns + (first_ns < span.from_ns ? bin_ns : 0),
                          span.to_ns == timeline->end_ns ? span.to_ns : last_ns};
    if (!span_is_empty(within) && 3 * (wide_int)(within.to_ns - within.from_ns) >=
                                      figure_min(span.to_ns - span.from_ns, bin_ns))
        return within;
    return (struct span){
        first_ns,
        (int64_t)figure_min(last_ns + (last_ns < span.to_ns ? bin_ns : 0), timeline->end_ns)};
}

static bool has_time(const struct timeline *timeline, struct span span)
{
    return states_sum_ns(span_sum(timeline, timeline->total, span).state_ns, ALL_STATES) > 0;
}

bool stretch_choose(struct chosen_stretch *stretch, const struct analysis *run, struct span wanted,
                    char *problem, size_t size)
{
    const struct timeline *timeline = &run->timeline;
    problem[0] = '\0';
    if (!timeline->bin_count) {
        text_append(problem, size, "it has no timeline, as %s",
                    job_runs(run->job.row) > 1 ? "it is a sum of runs"
                    : run->profile->sets[ROWS_TIMELINE_CLOCKS].count
                        ? "the job ran with that off, or nothing was profiled"
                        : "an older mpiprof wrote it");
        return false;
    }
    if (wanted.from_ns >= timeline->end_ns) {
        text_append(problem, size, "the run ends at %s s",
                    phrase_moment(timeline, timeline->end_ns).text);
        return false;
    }
    /* The ranks begin a moment apart, so the last may end after the job's wall time. */
    size_t end =
        wanted.to_ns >= run->job.run_ns && timeline->end_ns - wanted.to_ns < timeline->bin_ns
            ? timeline->bin_count
            : timeline_edge_near(timeline, wanted.to_ns);
    size_t first = timeline_edge_near(timeline, wanted.from_ns);
    if (first == end && first > 0 &&
        (first == timeline->bin_count || wanted.to_ns <= timeline_edge_ns(timeline, first)))
        first--;
    struct span span = span_of_bins(timeline, first, max_u64(end, first + 1));
    if (!has_time(timeline, span)) {
        text_append(problem, size, "nothing was profiled %s", phrase_from_to(timeline, span).text);
        return false;
    }
    bool is_whole = span.from_ns == timeline->start_ns && span.to_ns == timeline->end_ns;
    *stretch = (struct chosen_stretch){span, is_whole ? span : coarse_span(timeline, span),
                                       .run = is_whole ? NULL : run};
    return true;
}

/* The threads of a rank that share its second set of bins. */
struct other_threads {
    struct thread_row row; /* the only one's, or else one for them all */
    bool are_mixed;        /* some have much time that would not enter the efficiency */
};

static struct other_threads other_threads_of(const struct rank_summary *rank)
{
    struct other_threads others = {.row = {rank->row->rank, OTHER_THREADS, .role = "other"}};
    const struct thread_row *only = NULL, *counted = NULL;
    wide_int threads[2] = {0}, time_ns[2] = {0};
    size_t count = 0;
    for (size_t index = 0; index < rank->thread_count; index++) {
        const struct thread_summary *thread = &rank->by_thread[index];
        if (thread->row->thread == 0 || thread->time.measured_ns == 0)
            continue;
        count++;
        only = thread->row;
        counted = thread->counts && !counted ? thread->row : counted;
        figure_add(&threads[thread->counts], thread->weight);
        figure_add(&time_ns[thread->counts], thread->time.measured_ns);
    }
    if (count == 1)
        return (struct other_threads){*only, false};
    others.row.role = counted ? counted->role : "other";
    others.row.folded = (int64_t)figure_min(figure_max(threads[counted != NULL], 1), INT64_MAX);
    others.are_mixed = counted && time_ns[false] > time_ns[true] / 50;
    return others;
}

int64_t stretch_last_thread(const struct rank_summary *rank)
{
    for (size_t index = 0; index < rank->thread_count; index++)
        if (rank->by_thread[index].row->thread != 0 && rank->by_thread[index].time.measured_ns > 0)
            return other_threads_of(rank).row.thread;
    return 0;
}

static void add_thread(struct profile *part, struct thread_row row, const wide_int *state_ns)
{
    row.cpu_ns = row.minor_faults = row.major_faults = UNKNOWN;
    row.voluntary_switches = row.involuntary_switches = UNKNOWN;
    profile_add(part, ROWS_THREADS, &row);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        struct thread_state_row time =
            thread_state_row_of(row.rank, row.thread, state, state_ns[state]);
        if (time.time_ns > 0)
            profile_add(part, ROWS_THREAD_STATES, &time);
    }
}

/* Returns the time of the mean thread among them, summed over folded ranks. */
static wide_int add_other_threads(struct profile *part, const struct rank_summary *rank,
                                  const struct timeline_bin *sum)
{
    wide_int state_ns[TIME_STATE_COUNT];
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        state_ns[state] = sum->state_ns[state] - sum->main_ns[state];
    struct thread_row row = other_threads_of(rank).row;
    add_thread(part, row, state_ns);
    int64_t threads = row.thread == OTHER_THREADS ? row.folded : thread_weight(&row);
    return figure_of((double)states_sum_ns(state_ns, ALL_STATES) / (double)threads *
                     (double)rank_weight(rank->row));
}

static void add_rank(struct profile *part, const struct chosen_stretch *stretch,
                     const struct rank_timeline *timeline)
{
    const struct rank_summary *rank = timeline->summary;
    const struct rank_row *whole = rank->row;
    struct timeline_bin sum = span_sum(&stretch->run->timeline, timeline->bins, stretch->span);
    wide_int wall_ns = states_sum_ns(sum.main_ns, ALL_STATES);
    for (size_t index = 0; index < rank->thread_count; index++) {
        const struct thread_summary *thread = &rank->by_thread[index];
        if (thread->row->thread == 0)
            add_thread(part, *thread->row, sum.main_ns);
    }
    if (stretch_last_thread(rank) != 0)
        wall_ns = figure_max(wall_ns, add_other_threads(part, rank, &sum));

    const struct timeline_clock_row *run_clock =
        profile_find(stretch->run->profile, ROWS_TIMELINE_CLOCKS,
                     &(struct timeline_clock_row){.rank = whole->rank});
    struct timeline_clock_row clock = {
        whole->rank, stretch->span.from_ns, stretch->span.to_ns, UNKNOWN, UNKNOWN, UNKNOWN,
        UNKNOWN};
    if (run_clock) {
        clock = *run_clock;
        clock.start_ns = (int64_t)figure_max(clock.start_ns, stretch->span.from_ns);
        clock.end_ns = (int64_t)figure_min(clock.end_ns, stretch->span.to_ns);
    }
    profile_add(part, ROWS_TIMELINE_CLOCKS, &clock);
    wide_int run_ns = (wide_int)(clock.end_ns - clock.start_ns) * rank_weight(whole);

    struct rank_row row = *whole;
    FOR_EACH_COLUMN (column, schema_of(ROWS_RANKS))
        if (column->unit == UNIT_NS)
            column_set_unknown(column, &row);
    row.wall_ns = wall_ns;
    row.unprofiled_ns =
        figure_min(figure_max(run_ns - wall_ns, 0), figure_max(whole->unprofiled_ns, 0));
    row.peak_rss_bytes = (int64_t)sum.rss_bytes;
    profile_add(part, ROWS_RANKS, &row);
}

static int rank_against_thread(const void *rank, const void *thread)
{
    return *(const int64_t *)rank < ((const struct thread_row *)thread)->rank ? -1 : 1;
}

/* The one that stands for the rank's others, if it has any. NULL if it has no threads. */
static const struct thread_row *last_thread_of(const struct profile *part, int64_t rank)
{
    const struct thread_row *threads = part->sets[ROWS_THREADS].rows;
    size_t end = first_not_before(&rank, threads, part->sets[ROWS_THREADS].count, sizeof *threads,
                                  rank_against_thread);
    return end > 0 && threads[end - 1].rank == rank ? &threads[end - 1] : NULL;
}

/* The bins stay too, with the numbers that their threads have in the stretch. */
static void add_bins(struct profile *part, const struct chosen_stretch *stretch, enum row_kind kind)
{
    const struct profile *profile = stretch->run->timeline.profile;
    const struct schema *schema = schema_of(kind);
    const struct column *start = column_with_role(schema, ROLE_TIME_BIN);
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    const struct column *thread = column_with_role(schema, ROLE_THREAD);
    bool is_fine = kind == ROWS_TIMELINE_STATES || kind == ROWS_TIMELINE_BYTES ||
                   kind == ROWS_TIMELINE_EXTREMES;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        union any_row row;
        memcpy(&row, profile_row(profile, kind, index), schema->row_bytes);
        if (!span_has(is_fine ? stretch->span : stretch->places_span, *column_number(start, &row)))
            continue;
        if (thread && rank && kind != ROWS_TIMELINE_THREADS && !column_is_known(thread, &row)) {
            const struct thread_row *others = last_thread_of(part, *column_number(rank, &row));
            if (!others)
                continue;
            *column_number(thread, &row) = others->thread;
        }
        profile_add(part, kind, &row);
    }
}

void stretch_copy_ranks(struct profile *part, const struct chosen_stretch *stretch)
{
    const struct analysis *run = stretch->run;
    for (size_t index = 0; index < run->timeline.rank_count; index++)
        add_rank(part, stretch, &run->timeline.ranks[index]);
    FOR_EACH_ROW (folded_row, row, run->profile, ROWS_FOLDED)
        profile_add(
            part, ROWS_FOLDED,
            &(struct folded_row){row->host, row->program, row->first_rank, row->ranks, UNKNOWN});
}

void stretch_copy(struct profile *part, const struct chosen_stretch *stretch)
{
    const struct analysis *run = stretch->run;
    stretch_copy_ranks(part, stretch);
    for (int kind = 0; kind < ROW_KIND_COUNT && !part->out_of_memory; kind++)
        if (schema_of(kind)->traits & SCHEMA_SHARED)
            profile_add_all(part, kind, run->profile);
        else if (column_with_role(schema_of(kind), ROLE_TIME_BIN))
            add_bins(part, stretch, kind);
    profile_normalize(part);
    if (!part->out_of_memory)
        stretch_add_places(part, run);
    if (!part->out_of_memory)
        stretch_add_callers(part, run, stretch->places_span);
}

/* MPI-IO's waits are not kept by time, and nor is what a call that never ended waited for. */
static void forget_waits(struct call_summaries *calls, bool all)
{
    for (struct call_summary *call = calls->items; call < calls->items + calls->count; call++)
        if (all || text_starts_with(call->key->name, "MPI_File_") ||
            strcmp(call->key->name, REST_NAME) == 0)
            call->wait_ns = UNKNOWN;
}

/* A function that does no work in this stretch is not thin for that. */
static void follow_wrappers_of_run(struct analysis *analysis)
{
    analysis->routes.wrappers = analysis->stretch.run->routes.wrappers;
    for (size_t index = 0; index < analysis->sites.count; index++) {
        struct call_summary *site = &analysis->sites.items[index];
        site->routes =
            routes_to_site(&analysis->routes, SITE_MPI, site->key, UNKNOWN, &analysis->arena);
    }
}

bool stretch_analyse(struct analysis *analysis, const struct profile *part,
                     const struct chosen_stretch *stretch)
{
    if (!analysis_build(analysis, part))
        return false;
    const struct analysis *run = stretch->run;
    analysis->stretch = *stretch;
    analysis->job.measured_states = run->job.measured_states;
    analysis->phases =
        (struct phases){.slowdown = slowdown_within(run->phases.slowdown, stretch->places_span)};
    follow_wrappers_of_run(analysis);
    /* Only useful work has samples by time. */
    analysis->samples.profiler_ns = UNKNOWN;
    analysis->samples.real_time = analysis->samples.samples;
    if (analysis->samples.whole_stacks)
        analysis->samples.tree = call_tree_build(analysis->samples.samples, &analysis->arena);
    /* The waits are those of the coarse bins, so they are no part of other bins' time in MPI. */
    struct stall stall = stall_find(run);
    bool are_unknown = run->mpi_wait_ns == UNKNOWN &&
                       (stall.ns == 0 || stretch->places_span.to_ns > stall.from_ns);
    if (are_unknown || stretch->by_place)
        analysis->mpi_wait_ns = UNKNOWN;
    forget_waits(&analysis->sites, are_unknown);
    forget_waits(&analysis->functions, are_unknown);
    for (size_t index = 0; index < run->job.rank_count; index++)
        analysis->stretch.mixes_threads |= other_threads_of(&run->job.ranks[index]).are_mixed;
    if (analysis->stretch.mixes_threads)
        analysis->efficiency = efficiency_of(NULL, 0, 0, &analysis->arena);
    stretch_analyse_regions(analysis);
    if (!analysis->arena.out_of_memory)
        return true;
    analysis_release(analysis);
    errno = ENOMEM;
    return false;
}

struct efficiency stretch_efficiency(const struct chosen_stretch *stretch, struct arena *arena)
{
    struct profile part;
    profile_init(&part);
    stretch_copy_ranks(&part, stretch);
    profile_add_all(&part, ROWS_JOB, stretch->run->profile);
    profile_add_all(&part, ROWS_SOURCES, stretch->run->profile);
    profile_normalize(&part);
    struct analysis analysis = {0};
    arena->out_of_memory |= part.out_of_memory || !stretch_analyse(&analysis, &part, stretch);
    struct efficiency efficiency = analysis.efficiency;
    analysis_release(&analysis);
    profile_release(&part);
    return efficiency;
}

void stretch_rate_common_part(struct analysis *run)
{
    const struct timeline *timeline = &run->timeline;
    if (!run->job.ages_differ || !timeline->bin_count)
        return;
    int64_t end_ns = (int64_t)figure_min(run->job.common_ns, timeline->end_ns);
    struct span span = {timeline->start_ns, end_ns / timeline->bin_ns * timeline->bin_ns};
    if (!span_is_empty(span) && has_time(timeline, span))
        run->efficiency =
            stretch_efficiency(&(struct chosen_stretch){span, span, .run = run}, &run->arena);
}
