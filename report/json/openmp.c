/* The "openmp" object of the JSON view. */
#include "report/json/sections.h"

static json_t *key_value(const struct group_key *key)
{
    return OBJECT({"kind", value_text(key->name)}, {NULL, value_place(&key->place)},
                  {"other", json_boolean(place_is_unknown(&key->place))});
}

static json_t *figures_value(const struct construct_figures *figures)
{
    return OBJECT({"count", value_number(figures->sum.count)},
                  {"time_s", value_seconds(figures->sum.time_ns)},
                  {"work_s", value_seconds(figures->sum.work_ns)},
                  {"wait_s", value_seconds(figures->sum.wait_ns)},
                  {"body_s", value_seconds(construct_body_ns(figures))},
                  {"entry_wait_s", value_seconds(construct_entry_wait_ns(figures))},
                  {"closing_wait_s", value_seconds(figures->sum.closing_wait_ns)},
                  {"startup_s", value_seconds(figures->sum.startup_ns)},
                  {"shutdown_s", value_seconds(figures->sum.shutdown_ns)},
                  {"before_init_s", value_seconds(figures->before_init_ns)},
                  {"estimated", json_boolean(figures->estimated)});
}

static json_t *thread_value(const void *item)
{
    const struct construct_thread *thread = item;
    return OBJECT({"rank", value_rank(thread->rank)}, {"thread", value_number(thread->thread)},
                  {NULL, figures_value(&thread->figures)});
}

static json_t *construct_value(const void *item)
{
    const struct construct_summary *construct = item;
    return OBJECT({NULL, key_value(construct->key)}, {NULL, figures_value(&construct->total)},
                  {"over_ranks", value_time_spread(&construct->time)},
                  {"threads", ARRAY(construct->threads, construct->thread_count, thread_value)});
}

static json_t *nested_value(const void *item)
{
    const struct nested_construct *nested = item;
    return OBJECT({"depth", value_number((int64_t)nested->depth)}, {NULL, key_value(nested->key)},
                  {NULL, figures_value(&nested->figures)},
                  {"repeated", json_boolean(nested->repeated)});
}

static json_t *classes_value(const struct time_classes *classes)
{
    const wide_int *ns = classes->class_ns;
    return OBJECT({"thread_time_s", value_seconds(classes->total_ns)},
                  {"work_s", value_seconds(ns[CLASS_WORK])},
                  {"synchronisation_s", value_seconds(ns[CLASS_SYNCHRONISATION])},
                  {"imbalance_s", value_seconds(ns[CLASS_IMBALANCE])},
                  {"limited_parallelism_s", value_seconds(ns[CLASS_LIMITED])},
                  {"management_s", value_seconds(ns[CLASS_MANAGEMENT])},
                  {"mpi_s", value_seconds(ns[CLASS_MPI])});
}

static json_t *region_value(const void *item)
{
    const struct region_summary *region = item;
    return OBJECT({NULL, key_value(region->key)}, {"count", value_number(region->sum.count)},
                  {"elapsed_s", value_seconds(region->sum.elapsed_ns)},
                  {"min_threads", value_number(region->sum.least_threads)},
                  {"max_threads", value_number(region->sum.most_threads)},
                  {NULL, classes_value(&region->time)});
}

static json_t *program_value(const struct overhead_analysis *overheads)
{
    if (!overheads->measured)
        return json_null();
    double share = (double)overheads->in_regions_ns / (double)overheads->wall_ns;
    return OBJECT({NULL, classes_value(&overheads->program)},
                  {"in_regions_s", value_seconds(overheads->in_regions_ns)},
                  {"parallel_share", json_real(share)});
}

static json_t *task_value(const void *item)
{
    const struct task_summary *task = item;
    return OBJECT(
        {NULL, value_place(&task->key->place)}, {"count", value_number(task->count)},
        {"not_run", value_number(task->not_run)}, {"run_s", value_seconds(task->run_ns)},
        {"min_s", value_seconds(task->sum.least_run_ns)},
        {"mean_s", value_seconds(task->mean_run_ns)},
        {"max_s", value_seconds(task->sum.most_run_ns)}, {"threads", value_number(task->threads)},
        {"creation_s", value_seconds(task->creation_ns)},
        {"creation_estimated", json_boolean(task->creation_estimated)},
        {"undeferred", value_number(task->sum.undeferred)},
        {"untied", value_number(task->sum.untied)}, {"detached", value_number(task->sum.detached)},
        {"dependences", value_number(task->sum.dependences)});
}

static json_t *holder_value(const void *item)
{
    const struct holder_summary *holder = item;
    return OBJECT({NULL, key_value(holder->key)}, {"wait_s", value_seconds(holder->wait_ns)},
                  {"holder", value_place(&holder->held_at)});
}

json_t *json_view_openmp(const struct analysis *analysis)
{
    const struct overhead_analysis *overheads = &analysis->overheads;
    return OBJECT(
        {"constructs",
         ARRAY(analysis->constructs.items, analysis->constructs.count, construct_value)},
        {"nesting", ARRAY(analysis->nesting.items, analysis->nesting.count, nested_value)},
        {"program", program_value(overheads)},
        {"regions", ARRAY(overheads->regions, overheads->region_count, region_value)},
        {"tasks", ARRAY(analysis->tasks.items, analysis->tasks.count, task_value)},
        {"contention", ARRAY(analysis->holders.items, analysis->holders.count, holder_value)});
}
