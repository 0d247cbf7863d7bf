/* A study of scaling as text and as JSON. */
#include "report/compare/scaling.h"
#include "report/compare/shown.h"
#include "report/view.h"

enum { SHOWN_COSTS = 10 };

static struct phrase phrase_factor(double factor)
{
    return factor < 0 ? phrase_text(NULL) : phrase_format("%.0f%%", 100 * factor);
}

static void fill_point(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct scaling_point *point = row;
    *cell++ = phrase_count(point->run.threads);
    *cell++ = phrase_count(point->run.analysis->job.row->ranks);
    *cell++ = phrase_time(point->run.wall_ns);
    *cell++ = point->speedup < 0 ? phrase_text(NULL) : phrase_format("%.2f", point->speedup);
    *cell++ = phrase_factor(point->efficiency);
    *cell = phrase_text(point->run.name);
}

static void fill_factors(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct scaling_point *point = row;
    const double *factors = point->run.analysis->efficiency.factors;
    *cell++ = phrase_count(point->run.threads);
    *cell++ = phrase_count(point->run.analysis->job.row->ranks);
    *cell++ = phrase_factor(point->computation);
    *cell++ = phrase_factor(factors[EFFICIENCY_PARALLEL]);
    *cell++ = phrase_factor(factors[EFFICIENCY_MPI_LOAD_BALANCE]);
    *cell++ = phrase_factor(factors[EFFICIENCY_MPI_COMMUNICATION]);
    *cell = phrase_factor(factors[EFFICIENCY_OPENMP]);
}

static void write_points(struct page *page, const struct scaling *scaling)
{
    static const struct grid_column speeds[] = {
        {"Threads", GRID_FIGURE, false},    {"Ranks", GRID_FIGURE, false},
        {"Wall time", GRID_FIGURE, false},  {"Speed-up", GRID_FIGURE, false},
        {"Efficiency", GRID_FIGURE, false}, {"Profile", GRID_NAME, false},
    };
    static const struct grid_column factors[] = {
        {"Threads", GRID_FIGURE, false},          {"Ranks", GRID_FIGURE, false},
        {"Computation", GRID_FIGURE, false},      {"Parallel", GRID_FIGURE, false},
        {"MPI load balance", GRID_FIGURE, false}, {"MPI communication", GRID_FIGURE, false},
        {"OpenMP", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){"Speed-up", GRID_COLUMNS(speeds), .key_columns = 2,
                                    GRID_ROWS(scaling->points, scaling->point_count),
                                    .row_limit = SIZE_MAX, .fill = fill_point});
    grid_write(page, &(struct grid){"Efficiency factors", GRID_COLUMNS(factors), .key_columns = 2,
                                    GRID_ROWS(scaling->points, scaling->point_count),
                                    .row_limit = SIZE_MAX, .fill = fill_factors});
    page_paragraph(page, "",
                   "Computation falls if the same work takes more useful time. Parallel is the "
                   "share of thread time that is useful, and the product of the three after it.");
}

static void fill_cost(const void *row, const void *context, struct phrase *cell)
{
    const struct growing_cost *cost = row;
    const struct scaling *scaling = context;
    *cell++ = phrase_cost(cost->last);
    *cell++ = phrase_time(cost->excess_ns);
    *cell++ = phrase_share(cost->excess_ns,
                           scaling->points[scaling->point_count - 1].run.time.measured_ns);
    for (size_t point = 0; point < scaling->point_count; point++)
        *cell++ = phrase_cost_time(cost->at[point]);
}

static void write_costs(struct page *page, const struct scaling *scaling)
{
    enum { FIRST_COLUMNS = 3 };
    _Static_assert(FIRST_COLUMNS + MOST_SCALING_RUNS <= GRID_COLUMN_LIMIT, "too many runs");
    struct grid_column columns[FIRST_COLUMNS + MOST_SCALING_RUNS] = {
        {"What", GRID_NAME, false},
        {"Excess", GRID_FIGURE, false},
        {"Share", GRID_FIGURE, false},
    };
    struct phrase headings[MOST_SCALING_RUNS];
    for (size_t point = 0; point < scaling->point_count; point++) {
        headings[point] =
            phrase_format("On %s", phrase_count(scaling->points[point].run.threads).text);
        columns[FIRST_COLUMNS + point] =
            (struct grid_column){headings[point].text, GRID_FIGURE, false};
    }
    comparison_grid_write(
        page, (struct grid){"What stops scaling", columns, FIRST_COLUMNS + scaling->point_count,
                            .key_columns = 1, GRID_ROWS(scaling->costs, scaling->cost_count),
                            .row_limit = SHOWN_COSTS, .fill = fill_cost, .context = scaling});
    if (scaling->cost_count)
        page_paragraph(page, "",
                       "Times are summed over threads, so with perfect scaling they would %s. "
                       "Excess is what the largest run takes beyond that, and Share its part of "
                       "that run's thread time.",
                       scaling->is_weak ? "grow as the threads do" : "stay the same");
}

bool scaling_write_text(const struct scaling *scaling, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    page_paragraph(&page, "", "%s, beside the run on %s.",
                   scaling->is_weak ? "Weak scaling (the problem grows with the threads)"
                                    : "Strong scaling (every run solves the same problem)",
                   phrase_count_of(scaling->points[0].run.threads, "thread").text);
    bool measured[COST_KIND_COUNT] = {0};
    for (size_t point = 0; point < scaling->point_count; point++)
        for (int kind = 0; kind < COST_KIND_COUNT; kind++)
            measured[kind] |= scaling->points[point].run.measured[kind];
    for (size_t point = 0; point < scaling->point_count; point++)
        run_write_remarks(&page, &scaling->points[point].run, measured);
    write_points(&page, scaling);
    write_costs(&page, scaling);
    return page_close(&page);
}

static json_t *ratio_value(double ratio)
{
    return ratio < 0 ? json_null() : json_real(ratio);
}

static json_t *point_value(const void *item)
{
    const struct scaling_point *point = item;
    return OBJECT({NULL, run_value(&point->run)}, {"speedup", ratio_value(point->speedup)},
                  {"scaling_efficiency", ratio_value(point->efficiency)},
                  {"computation", ratio_value(point->computation)},
                  {"efficiency", json_view_efficiency(&point->run.analysis->efficiency)});
}

static json_t *time_value(const void *item)
{
    const struct cost *cost = *(const struct cost *const *)item;
    return value_seconds(cost ? cost->time_ns : 0);
}

json_t *scaling_value(const struct scaling *scaling)
{
    json_t *costs = json_array();
    for (size_t index = 0; index < scaling->cost_count; index++) {
        const struct growing_cost *cost = &scaling->costs[index];
        costs = value_append(
            costs,
            OBJECT({NULL, cost_key_value(cost->last)}, {"excess_s", value_seconds(cost->excess_ns)},
                   {"times_s", ARRAY(cost->at, scaling->point_count, time_value)}));
    }
    return OBJECT({"weak", json_boolean(scaling->is_weak)},
                  {"runs", ARRAY(scaling->points, scaling->point_count, point_value)},
                  {"costs", costs});
}
