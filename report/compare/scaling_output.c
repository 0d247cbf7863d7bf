/* The tables of a study of scaling. */
#include "report/compare/common_tables.h"
#include "report/compare/output.h"
#include "report/render/text.h"
#include "report/tables/cells.h"

enum { SHOWN_COSTS = 10, COLUMNS_BEFORE_RUNS = 3 };
_Static_assert(COLUMNS_BEFORE_RUNS + MOST_SCALING_RUNS <= MOST_TEXT_COLUMNS, "too many runs");

static void put_factor(struct table_row *row, const char *field, const char *heading, double factor)
{
    PUT(row, field, heading, FACTOR(factor),
        .label = factor < 0 ? NULL : LABEL(row, phrase_format("%.0f%%", 100 * factor)));
}

static void put_size(struct table_row *row, const struct run *run)
{
    PUT(row, NULL, "Threads", COUNT(run->threads));
    PUT(row, NULL, "Ranks", COUNT(run->analysis->job.row->ranks));
}

ROW_FUNCTION(describe_point, const struct scaling_point *point)
{
    put_run(row, &point->run);
    put_size(row, &point->run);
    PUT(row, NULL, "Wall time", TIME(point->run.wall_ns));
    PUT(row, "speedup", "Speed-up", REAL(point->speedup),
        .label = point->speedup < 0 ? NULL : LABEL(row, phrase_format("%.2f", point->speedup)));
    put_factor(row, "scaling_efficiency", "Efficiency", point->efficiency);
    PUT(row, NULL, "Profile", NAME(point->run.name));
    PUT(row, "computation", NULL, FACTOR(point->computation));
    size_t object = row_open_object(row, "efficiency");
    put_efficiency(row, &point->run.analysis->efficiency, false);
    row_close_object(row, object);
    row_hide_from(row, object);
}

ROW_FUNCTION(describe_factors, const struct scaling_point *point)
{
    const double *factors = point->run.analysis->efficiency.factors;
    put_size(row, &point->run);
    put_factor(row, NULL, "Computation", point->computation);
    put_factor(row, NULL, "Parallel", factors[EFFICIENCY_PARALLEL]);
    put_factor(row, NULL, "MPI load balance", factors[EFFICIENCY_MPI_LOAD_BALANCE]);
    put_factor(row, NULL, "MPI communication", factors[EFFICIENCY_MPI_COMMUNICATION]);
    put_factor(row, NULL, "OpenMP", factors[EFFICIENCY_OPENMP]);
    put_factor(row, NULL, "Activity", factors[EFFICIENCY_ACTIVITY]);
}

struct cost_context {
    const struct scaling *scaling;
    const char *headings[MOST_SCALING_RUNS];
};

ROW_FUNCTION(describe_amount, const struct cost *cost)
{
    put_cost_amount(row, "", NULL, cost, ((const struct growing_cost *)row->outer_item)->last);
}

ROW_FUNCTION(describe_cost, const struct growing_cost *cost)
{
    const struct cost_context *context = row->context;
    size_t count = context->scaling->point_count;
    bool is_main = cost->last->set->is_main;
    put_cost_key(row, cost->last);
    PUT(row, is_main ? "excess_s" : "excess", "Excess", .type = cost->last->type,
        .number = cost->excess,
        .estimated = !is_main && (cost_is_inexact(cost->at[0]) || cost_is_inexact(cost->last)));
    if (is_main)
        PUT(row, NULL, "Share",
            SHARE(cost->excess, context->scaling->points[count - 1].run.time.measured_ns));
    for (size_t point = 0; point < count; point++)
        put_cost_amount(row, NULL, context->headings[point], cost->at[point], cost->last);
    PUT(row, is_main ? "times_s" : "values", NULL,
        VALUES(POINTERS(cost->at, count, describe_amount)));
}

ROW_FUNCTION(describe_study, const struct scaling *scaling)
{
    PUT(row, "weak", NULL, FLAG(scaling->is_weak));
}

static const struct cost *cost_of(const void *item)
{
    return ((const struct growing_cost *)item)->last;
}

static void add_costs(struct report_tables *tables, const struct scaling *scaling, bool all_rows)
{
    struct cost_context *context = arena_array(&tables->arena, 1, sizeof *context);
    if (!context)
        return;
    context->scaling = scaling;
    for (size_t point = 0; point < scaling->point_count; point++)
        context->headings[point] =
            tables_text(tables, "On %s", phrase_count(scaling->points[point].run.threads).text);
    const char *note = tables_text(
        tables,
        "Times are summed over threads, so with perfect scaling they would %s. Excess is what the "
        "largest run takes beyond that, and Share its part of that run's thread time.",
        scaling->is_weak ? "grow as the threads do" : "stay the same");
    tables_add_costs(tables,
                     &(struct cost_rows){ITEMS(scaling->costs, scaling->cost_count, describe_cost),
                                         cost_of, NULL, "costs", "other_costs",
                                         "What stops scaling", "most excess first", SHOWN_COSTS,
                                         note, .context = context},
                     all_rows);
}

static struct report_tables tables_of(const struct scaling *scaling, bool all_rows)
{
    struct report_tables tables = {0};
    ADD_TABLE(&tables, "", NULL, NULL, ITEMS(scaling, 1, describe_study), .form = TABLE_RECORD);
    ADD_TABLE(&tables, "runs", NULL, "Speed-up",
              ITEMS(scaling->points, scaling->point_count, describe_point), .key_columns = 2);
    ADD_TABLE(&tables, "runs", NULL, "Efficiency factors",
              ITEMS(scaling->points, scaling->point_count, describe_factors), .form = TABLE_VIEW,
              .key_columns = 2);
    tables_note(&tables, "",
                "Computation falls if the same work takes more useful time. Parallel is the share "
                "of thread time that is useful, and the product of the factors after it.");
    add_costs(&tables, scaling, all_rows);
    return tables;
}

bool scaling_write_text(const struct scaling *scaling, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    page_paragraph(&page, "", "%s, beside the run on %s.",
                   scaling->is_weak ? "Weak scaling (the problem grows with the threads)"
                                    : "Strong scaling (every run solves the same problem)",
                   phrase_count_of(scaling->points[0].run.threads, "thread").text);
    const struct run *runs[MOST_SCALING_RUNS];
    for (size_t point = 0; point < scaling->point_count; point++)
        runs[point] = &scaling->points[point].run;
    runs_write_remarks(&page, runs, scaling->point_count);
    struct report_tables tables = tables_of(scaling, options.all_rows);
    return comparison_finish_text(&page, &tables);
}

bool scaling_write_json(const struct scaling *scaling, FILE *stream)
{
    struct report_tables tables = tables_of(scaling, true);
    return comparison_write_json("mpiprof-scaling", &tables, stream);
}
