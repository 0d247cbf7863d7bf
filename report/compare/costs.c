#include "report/compare/costs.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static wide_int per_run(const struct analysis *analysis, wide_int sum)
{
    return sum == UNKNOWN ? UNKNOWN : sum / job_runs(analysis->job.row);
}

static void add_functions(struct run *run)
{
    const struct hotspots *functions = &run->analysis->samples.functions;
    for (size_t index = 0; index < functions->count_sampled; index++) {
        const struct code_function *function = functions->items[index]->function;
        const struct sample_figures *self = &functions->items[index]->figures.self;
        run->costs[run->cost_count++] = (struct cost){
            .kind = COST_FUNCTION,
            .place = {function->name, function->file, UNKNOWN, function->module,
                      function->module_name, UNKNOWN},
            .time_ns = per_run(run->analysis, self->time_ns),
            .calls = UNKNOWN,
            .samples = self->samples,
        };
    }
}

static void add_sites(struct run *run)
{
    const struct analysis *analysis = run->analysis;
    for (size_t index = 0; index < analysis->sites.count_in_run; index++) {
        const struct call_summary *site = &analysis->sites.items[index];
        run->costs[run->cost_count++] = (struct cost){
            COST_MPI_SITE,
            site->key->name,
            site->key->place,
            per_run(analysis, site->sum.time_ns),
            per_run(analysis, site->sum.calls),
            per_run(analysis, numbers_sum(site->sum.bytes_sent, site->sum.bytes_received)),
            .estimated = site->estimated,
        };
    }
    for (size_t index = 0; index < analysis->constructs.count; index++) {
        const struct construct_summary *construct = &analysis->constructs.items[index];
        run->costs[run->cost_count++] =
            (struct cost){COST_OPENMP_WAIT, construct->key->name, construct->key->place,
                          per_run(analysis, construct->wait_in_run_ns),
                          .calls = per_run(analysis, construct->total.sum.count)};
    }
}

static bool has_source(const struct profile *profile, const char *name, const char *status)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, name) == 0 && strcmp(source->status, status) == 0)
            return true;
    return false;
}

static bool is_measured(const struct profile *profile, const char *source)
{
    return !has_source(profile, source, "off") && !has_source(profile, source, "unavailable");
}

static const char *home_of(const struct cost *cost)
{
    return cost->place.file ? text_base_name(cost->place.file) : NULL;
}

/* The modules of code with no file are not compared: a rebuild may have another name. */
int cost_site_order(const struct cost *a, const struct cost *b)
{
    int order = figure_order(a->kind, b->kind);
    if (!order)
        order = name_order(a->name, b->name);
    if (!order)
        order = name_order(a->place.function, b->place.function);
    if (!order)
        order = name_order(home_of(a), home_of(b));
    if (order || a->place.function || a->place.file)
        return order;
    return name_order(a->place.module_name, b->place.module_name);
}

static int by_site_and_line(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    int order = cost_site_order(a, b);
    if (!order && !a->place.file)
        order = name_order(a->place.module_name, b->place.module_name);
    return order ? order : place_order(&a->place, &b->place);
}

/* A merged profile of several builds has a function once for each. */
static void join_builds(struct run *run)
{
    size_t kept = 0;
    for (size_t index = 0; index < run->cost_count; index++) {
        struct cost *cost = &run->costs[index], *last = kept ? &run->costs[kept - 1] : NULL;
        if (last && cost->kind == COST_FUNCTION && cost_site_order(last, cost) == 0 &&
            last->place.file == cost->place.file &&
            name_order(last->place.module_name, cost->place.module_name) == 0) {
            figure_add(&last->time_ns, cost->time_ns);
            figure_add(&last->samples, cost->samples);
        } else {
            run->costs[kept++] = *cost;
        }
    }
    run->cost_count = kept;
}

static wide_int count_threads(const struct analysis *analysis)
{
    wide_int count = 0;
    for (size_t index = 0; index < analysis->job.thread_count; index++) {
        const struct thread_summary *thread = &analysis->job.by_thread[index];
        if (thread_has_ledger(thread->row) ||
            thread->time.state_ns[THREAD_USEFUL] / thread->weight >= analysis->job.wall_ns / 10)
            figure_add(&count, thread->weight);
    }
    return count;
}

struct run run_of(const struct analysis *analysis, const char *name, struct arena *arena)
{
    const struct profile *profile = analysis->profile;
    size_t most = analysis->samples.functions.count_sampled + analysis->sites.count_in_run +
                  analysis->constructs.count;
    struct run run = {
        name,
        analysis,
        per_run(analysis, analysis->job.wall_ns),
        count_threads(analysis),
        .time.measured_ns = per_run(analysis, analysis->job.time.measured_ns),
        /* A serial build has truly no time in MPI or OpenMP. */
        .measured = {analysis->samples.measured && is_measured(profile, "samples"),
                     is_measured(profile, "mpi") || analysis->job.row->ranks == 1,
                     is_measured(profile, "openmp") ||
                         count_threads(analysis) == analysis->job.present_ranks},
        .costs = arena_array(arena, most, sizeof *run.costs),
    };
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        run.time.state_ns[state] = per_run(analysis, analysis->job.time.state_ns[state]);
    if (!run.costs)
        return run;
    add_functions(&run);
    add_sites(&run);
    qsort(run.costs, run.cost_count, sizeof *run.costs, by_site_and_line);
    join_builds(&run);
    return run;
}

bool run_is_whole(const struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    return strcmp(job->row->end, END_INCOMPLETE) != 0 && job->present_ranks == job->row->ranks;
}

const char *cost_kind_name(enum cost_kind kind)
{
    static const char *const names[COST_KIND_COUNT] = {"function", "mpi_site", "openmp_wait"};
    return names[kind];
}
