/* The "selection" object of the JSON view. */
#include "report/json/sections.h"

static json_t *time_value(const void *item)
{
    const struct compared_time *time = item;
    return OBJECT({"name", value_text(time->key.name)}, {NULL, value_place(&time->key.place)},
                  {"time_s", value_seconds(time->time_ns)},
                  {"job_mean_s", value_seconds(time->mean_ns)});
}

static json_t *mean_value(const struct time_split *mean)
{
    const wide_int *ns = mean->state_ns;
    return OBJECT({"useful_s", value_seconds(ns[THREAD_USEFUL])},
                  {"mpi_s", value_seconds(ns[THREAD_MPI])},
                  {"openmp_wait_s", value_seconds(ns[THREAD_OPENMP_WAIT])},
                  {"openmp_overhead_s", value_seconds(ns[THREAD_OPENMP_OVERHEAD])},
                  {"idle_s", value_seconds(ns[THREAD_IDLE])},
                  {"measured_s", value_seconds(mean->measured_ns)});
}

json_t *json_view_selection(const struct analysis *analysis)
{
    const struct comparison *sides = &analysis->comparison;
    if (!sides->whole)
        return json_null();
    return OBJECT({"rank", value_number(sides->selection.rank)},
                  {"thread", value_number(sides->selection.thread)},
                  {"job_mean", mean_value(&sides->mean)},
                  {"functions", ARRAY(sides->functions.items, sides->functions.count, time_value)},
                  {"mpi_sites", ARRAY(sides->sites.items, sides->sites.count, time_value)},
                  {"openmp_waits", ARRAY(sides->waits.items, sides->waits.count, time_value)});
}
