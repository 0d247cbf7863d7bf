#include "report/list/summarise.h"

#include "report/base/figures.h"
#include "report/findings/finding.h"

static wide_int counted_threads(const struct job_summary *job)
{
    wide_int threads = 0;
    for (size_t index = 0; index < job->thread_count; index++)
        figure_add(&threads, job->by_thread[index].counts ? job->by_thread[index].weight : 0);
    return threads;
}

/* Threads that outnumber their hosts' CPUs cost only those. But where waiting for a core was not
 * measured, it counts as useful work, and the two could not be compared. */
static wide_int cores_of(const struct job_summary *job, wide_int threads)
{
    int64_t most_cpus = 0;
    for (size_t index = 0; index < job->rank_count; index++) {
        if (job->ranks[index].row->host_cpus <= 0)
            return threads;
        most_cpus = (int64_t)figure_max(most_cpus, job->ranks[index].row->host_cpus);
    }
    bool can_tell = job->hosts != UNKNOWN && state_is_in(THREAD_CPU_WAIT, job->measured_states);
    return can_tell ? figure_min(threads, (wide_int)job->hosts * most_cpus) : threads;
}

static void add_core_time(struct summary_row *summary, const struct analysis *analysis)
{
    double efficiency = analysis->efficiency.factors[EFFICIENCY_PARALLEL];
    if (summary->missing_ranks > 0 || efficiency < 0)
        return;
    wide_int threads = counted_threads(&analysis->job);
    double wall_ns = (double)summary->wall_ns;
    summary->cores = cores_of(&analysis->job, threads);
    summary->core_ns = figure_of((double)summary->cores * wall_ns);
    summary->lost_ns =
        figure_max(summary->core_ns - figure_of(efficiency * (double)threads * wall_ns), 0);
}

struct summary_row summary_of(const struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
    struct summary_row summary = {
        .command = job->command,
        .end = job->row->end,
        .batch_job = job->row->batch_job,
        .launch = job->row->launch,
        .started_unix_s = job->row->started_unix_s,
        .ranks = job->row->ranks,
        .missing_ranks = (int64_t)figure_max(job->row->ranks - job->present_ranks, 0),
        .hosts = job->hosts,
        .wall_ns = job->wall_ns,
        .cores = UNKNOWN,
        .core_ns = UNKNOWN,
        .lost_ns = UNKNOWN,
        .line = UNKNOWN,
        .gain_ns = UNKNOWN,
        .withheld = analysis->findings->withheld,
    };
    add_core_time(&summary, analysis);
    if (analysis->findings->count > 0) {
        const struct finding *first = analysis->findings->items;
        summary.kind = first->kind;
        summary.title = first->parts[PART_TITLE];
        summary.function = first->place.function;
        summary.file = first->place.file;
        summary.line = first->place.line;
        summary.gain_ns = first->gain_ns;
    }
    return summary;
}
