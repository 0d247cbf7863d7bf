/* The "openmp" object of the JSON view. */
#include "report/json/sections.h"

static json_t *figures_value(const struct construct_figures *figures)
{
    return OBJECT(
        {"count", value_number(figures->count)}, {"time_s", value_seconds(figures->time_ns)},
        {"work_s", value_seconds(figures->work_ns)}, {"wait_s", value_seconds(figures->wait_ns)});
}

static json_t *thread_value(const void *item)
{
    const struct construct_thread *thread = item;
    return OBJECT({"rank", value_number(thread->rank)}, {"thread", value_number(thread->thread)},
                  {NULL, figures_value(&thread->figures)});
}

static json_t *construct_value(const void *item)
{
    const struct construct_summary *construct = item;
    return OBJECT({"kind", value_text(construct->key->name)},
                  {NULL, value_place(&construct->key->place)},
                  {NULL, figures_value(&construct->total)},
                  {"over_ranks", value_time_spread(&construct->time)},
                  {"threads", ARRAY(construct->threads, construct->thread_count, thread_value)});
}

json_t *json_view_openmp(const struct analysis *analysis)
{
    const struct construct_summaries *constructs = &analysis->constructs;
    return OBJECT({"constructs", ARRAY(constructs->items, constructs->count, construct_value)});
}
