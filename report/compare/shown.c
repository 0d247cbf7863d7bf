#include "report/compare/shown.h"

#include "common/base/clock.h"
#include "report/base/figures.h"
#include "report/tables/code_phrases.h"

struct phrase phrase_cost(const struct cost *cost)
{
    enum { PART_COLUMNS = 100 };
    const struct source_place *place = &cost->place;
    if (cost->kind != COST_FUNCTION)
        return phrase_format(
            "%s%s at %s", phrase_keep_end(phrase_text(cost->name), PART_COLUMNS).text,
            cost->kind == COST_OPENMP_WAIT ? " wait" : "", phrase_site(place).text);
    struct code_function function = {place->function, place->file, place->module,
                                     .module_name = place->module_name};
    if (!place->file)
        return phrase_code(&function);
    return phrase_format("%s (%s)", phrase_keep_end(phrase_code(&function), PART_COLUMNS).text,
                         phrase_keep_end(phrase_code_home(&function), PART_COLUMNS).text);
}

struct phrase phrase_cost_time(const struct cost *cost)
{
    return cost ? phrase_estimate(phrase_time(cost->time_ns), cost->estimated) : phrase_time(0);
}

struct phrase phrase_change(wide_int change_ns)
{
    return phrase_format("%s%s", change_ns > 0 ? "+" : (change_ns < 0 ? "-" : ""),
                         phrase_time(figure_size(change_ns)).text);
}

void run_write_remarks(struct page *page, const struct run *run, const bool *measured_elsewhere)
{
    static const char *const kinds[COST_KIND_COUNT] = {"sampled functions", "MPI sites",
                                                       "OpenMP waits"};
    const struct job_row *job = run->analysis->job.row;
    if (!run_is_whole(run))
        page_paragraph(page, "Note: ", "%s is of a job that did not finish, or lacks some ranks.",
                       run->name);
    if (job_runs(job) > 1)
        page_paragraph(page, "Note: ", "the figures of %s are the mean of its %s.", run->name,
                       phrase_count_of(job_runs(job), "run").text);
    for (int kind = 0; kind < COST_KIND_COUNT; kind++)
        if (!run->measured[kind] && measured_elsewhere[kind])
            page_paragraph(page, "Note: ", "%s are left out, as they were not measured in %s.",
                           kinds[kind], run->name);
}

void comparison_grid_write(struct page *page, struct grid grid)
{
    size_t left_out = page->options.all_rows ? 0 : excess_u64(grid.row_count, grid.row_limit);
    grid.row_count -= left_out;
    grid_write(page, &grid);
    if (left_out)
        page_paragraph(page, "", "Left out: %s. To see every row, add --all.",
                       phrase_count_of((int64_t)left_out, "smaller row").text);
}

json_t *run_value(const struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    const wide_int *ns = run->time.state_ns;
    return OBJECT(
        {"profile", value_text(run->name)}, {"command", value_text(job->command)},
        {"ranks", value_number(job->row->ranks)}, {"threads", value_number(run->threads)},
        {"runs", value_number(job_runs(job->row))}, {"whole", json_boolean(run_is_whole(run))},
        {"wall_s", value_seconds(run->wall_ns)}, {"useful_s", value_seconds(ns[THREAD_USEFUL])},
        {"mpi_s", value_seconds(ns[THREAD_MPI])},
        {"openmp_wait_s", value_seconds(ns[THREAD_OPENMP_WAIT])},
        {"openmp_overhead_s", value_seconds(ns[THREAD_OPENMP_OVERHEAD])},
        {"idle_s", value_seconds(ns[THREAD_IDLE])});
}

json_t *cost_key_value(const struct cost *cost)
{
    return OBJECT({"kind", value_text(cost_kind_name(cost->kind))},
                  {"name", value_text(cost->name)}, {NULL, value_place(&cost->place)});
}

json_t *change_value(wide_int change_ns)
{
    return json_real((double)change_ns / NS_PER_S);
}
