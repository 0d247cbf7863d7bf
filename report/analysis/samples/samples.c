#include "report/analysis/samples/samples.h"

#include "common/sources/sleeps/rows.h"
#include "report/base/figures.h"

static bool was_sampled(const struct profile *profile)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, "samples") == 0 &&
            (strcmp(source->status, "measured") == 0 || strcmp(source->status, "truncated") == 0))
            return true;
    return profile->sets[ROWS_SAMPLES].count > 0;
}

static bool has_gaps(const struct profile *profile)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, "samples") == 0 && strcmp(source->status, "measured") != 0)
            return true;
    return false;
}

static bool has_exact_callers(const struct profile *profile)
{
    const struct sampling_row *method = profile->sets[ROWS_SAMPLING].rows;
    if (profile->sets[ROWS_SAMPLING].count)
        return (method->exact_callers == UNKNOWN ? method->stacks : method->exact_callers) == 1;
    FOR_EACH_ROW (caller_row, caller, profile, ROWS_MPI_CALLERS)
        if (caller->calls != UNKNOWN)
            return true;
    return false;
}

static void sum_states(struct sample_analysis *analysis, const struct job_summary *job)
{
    for (size_t index = 0; index < analysis->samples.count; index++) {
        const struct sample *sample = &analysis->samples.items[index];
        sample_figures_add(&analysis->in_state[sample->state], sample_figures_of(sample));
    }
    analysis->unsampled_ns = figure_max(0, job->time.state_ns[THREAD_USEFUL] -
                                               analysis->in_state[SAMPLE_USEFUL].time_ns);
}

/* Samples find the profiler's code like any other, but not the kernel's part in taking them, nor
 * the monitor. */
static wide_int profiler_cost_ns(const struct sample_analysis *analysis)
{
    enum { NS_PER_SAMPLE = 4000 };
    wide_int cost_ns = analysis->in_state[SAMPLE_PROFILER].time_ns;
    for (int state = 0; state < SAMPLE_STATE_COUNT; state++) {
        const struct sample_figures *figures = &analysis->in_state[state];
        double samples = (double)figures->samples + (double)figure_max(figures->event_samples, 0);
        figure_add(&cost_ns, figure_of(samples * NS_PER_SAMPLE));
    }
    FOR_EACH_ROW (monitor_row, monitor, analysis->code.profile, ROWS_MONITORS)
        figure_add(&cost_ns, monitor->cpu_ns);
    return analysis->measured ? cost_ns : UNKNOWN;
}

/* A rank with no samples at all may not have been sampled, so it is no zero in a spread. */
static void list_ranks(struct hot_input *input, const struct job_summary *job, struct arena *arena)
{
    int64_t *ranks = arena_array(arena, job->rank_count, sizeof *ranks);
    for (size_t index = 0; ranks && index < input->samples.count; index++) {
        int64_t rank = input->samples.items[index].row->rank;
        if (rank == OTHER_RANKS)
            input->has_folded_ranks = true;
        else if (input->rank_count == 0 || ranks[input->rank_count - 1] != rank)
            ranks[input->rank_count++] = rank;
    }
    input->ranks = ranks;
}

void samples_analyse(struct sample_analysis *analysis, const struct profile *profile,
                     const struct job_summary *job, struct arena *arena)
{
    const struct sampling_row *method =
        profile->sets[ROWS_SAMPLING].count ? profile->sets[ROWS_SAMPLING].rows : NULL;
    *analysis = (struct sample_analysis){.measured = was_sampled(profile),
                                         .method = method,
                                         .has_gaps = has_gaps(profile),
                                         .whole_stacks = method && method->stacks == 1,
                                         .exact_callers = has_exact_callers(profile),
                                         .has_events = method && method->event};
    code_open(&analysis->code, profile, arena);
    analysis->samples = samples_gather(&analysis->code, analysis->whole_stacks, arena);
    if (analysis->measured)
        analysis->real_time = samples_with_time_off_cpu(analysis->samples, &analysis->code,
                                                        analysis->whole_stacks, arena);
    analysis->callers = callers_gather(&analysis->code, arena);
    analysis->blocked = blocked_sites_list(&analysis->code, arena);
    code_close(&analysis->code);
    if (arena->out_of_memory)
        return;
    sum_states(analysis, job);
    analysis->profiler_ns = profiler_cost_ns(analysis);

    struct hot_input input = {
        .profile = profile, .samples = analysis->samples, .whole_stacks = analysis->whole_stacks};
    list_ranks(&input, job, arena);
    input.samples = analysis->real_time;
    analysis->functions = hotspots_list(BY_FUNCTION, &input, arena);
    analysis->lines = hotspots_list(BY_LINE, &input, arena);
    analysis->lines_by_caller = hotspots_list(BY_LINE_AND_CALLER, &input, arena);
    analysis->own_functions = hotspots_list(BY_OWN_FUNCTION, &input, arena);
    analysis->own_lines = hotspots_list(BY_OWN_LINE, &input, arena);
    analysis->regions = hot_regions_analyse(&input, arena);
    if (analysis->whole_stacks)
        analysis->tree = call_tree_build(analysis->real_time, arena);
}
