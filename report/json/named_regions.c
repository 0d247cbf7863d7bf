/* The "regions" and "region_tree" arrays of the JSON view. */
#include "report/json/sections.h"

static json_t *times_value(const char *name, const struct region_times *times)
{
    return OBJECT({"name", value_text(name)}, {"calls", value_number(times->calls)},
                  {"time_s", value_seconds(times->time_ns)},
                  {"self_s", value_seconds(times->self_ns)},
                  {"before_init_s", value_seconds(times->before_init_ns)});
}

static json_t *thread_value(const void *item)
{
    const struct thread_summary *thread = item;
    return OBJECT({"rank", value_rank(thread->row->rank)},
                  {"thread", value_number(thread->row->thread)},
                  {NULL, json_view_time_split(thread->time)});
}

static json_t *site_value(const void *item)
{
    const struct region_part *site = *(struct region_part *const *)item;
    return OBJECT({"name", value_text(site->name)}, {NULL, value_place(&site->place)},
                  {"calls", value_number(site->count)}, {"time_s", value_seconds(site->time_ns)},
                  {"estimated", json_boolean(site->estimated)},
                  {"bytes_sent", value_number(site->bytes_sent)},
                  {"bytes_received", value_number(site->bytes_received)});
}

static json_t *construct_value(const void *item)
{
    const struct region_part *construct = *(struct region_part *const *)item;
    return OBJECT({"kind", value_text(construct->name)}, {NULL, value_place(&construct->place)},
                  {"count", value_number(construct->count)},
                  {"time_s", value_seconds(construct->time_ns)},
                  {"wait_s", value_seconds(construct->wait_ns)},
                  {"estimated", json_boolean(construct->estimated)});
}

static json_t *function_value(const void *item)
{
    static const struct code_function unknown;
    const struct region_part *part = *(struct region_part *const *)item;
    const struct code_function *function = part->function ? part->function : &unknown;
    return OBJECT({"function", value_text(function->name)}, {"file", value_text(function->file)},
                  {"module", value_text(function->module_name)},
                  {"samples", value_number(part->count)}, {"self_s", value_seconds(part->time_ns)});
}

static json_t *parts_value(const struct region_parts *parts, json_t *(*convert)(const void *))
{
    return value_array(parts->items, parts->count, sizeof(struct region_part *), convert);
}

static json_t *region_value(const struct analysis *analysis, const struct named_summary *region)
{
    return OBJECT(
        {NULL, times_value(region->name, &region->times)},
        {"over_ranks", value_time_spread(&region->over_ranks)},
        {NULL, json_view_time_split(region->split)},
        {"efficiency", json_view_efficiency(&region->efficiency)},
        {"efficiency_estimated", json_boolean(region->efficiency_estimated)},
        {NULL, json_view_counts_in(&analysis->counters,
                                   counters_of_region(&analysis->counters, region->name))},
        {"threads", ARRAY(region->threads, region->thread_count, thread_value)},
        {"mpi_sites", parts_value(&region->parts[PART_MPI_SITE], site_value)},
        {"constructs", parts_value(&region->parts[PART_CONSTRUCT], construct_value)},
        {"functions", analysis->samples.measured
                          ? parts_value(&region->parts[PART_FUNCTION], function_value)
                          : json_null()});
}

static json_t *node_value(const void *item)
{
    const struct region_node *node = *(struct region_node *const *)item;
    return OBJECT({NULL, times_value(node->row->name, &node->times)},
                  {"depth", value_number(node->depth - 1)});
}

json_t *json_view_named_regions(const struct analysis *analysis)
{
    const struct named_regions *regions = &analysis->named_regions;
    json_t *names = json_array();
    for (size_t index = 0; index < regions->count; index++)
        names = value_append(names, region_value(analysis, regions->items[index]));
    return OBJECT({"regions", names},
                  {"region_tree", value_array(regions->tree.nodes, regions->tree.count,
                                              sizeof(struct region_node *), node_value)});
}
