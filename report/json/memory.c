/* The "memory" object of the JSON view. */
#include "report/json/sections.h"

static json_t *line_value(const void *item)
{
    const struct heap_line *line = *(struct heap_line *const *)item;
    const struct heap_figures *figures = &line->figures;
    bool knows_max = !line->peaks.max_is_bound;
    return OBJECT({NULL, value_place(&line->place)},
                  {"peak_bytes", value_number(figures->sum.peak_bytes)},
                  {"at_peak_bytes", value_number(figures->sum.at_peak_bytes)},
                  {"live_bytes", value_number(figures->sum.live_bytes)},
                  {"allocated_bytes", value_number(figures->sum.allocated_bytes)},
                  {"blocks", value_number(figures->sum.blocks)},
                  {"max_peak_bytes", value_number(knows_max ? line->peaks.max : UNKNOWN)},
                  {"max_rank", value_number(knows_max ? line->peaks.max_rank : UNKNOWN)},
                  {"estimated", json_boolean(figures->estimated)},
                  {"peak_is_lower_bound", json_boolean(figures->peak_is_lower_bound)});
}

static json_t *share_value(const void *item)
{
    const struct heap_share *share = item;
    return OBJECT({NULL, value_place(&share->line->place)},
                  {"bytes", value_number(share->figures.sum.at_peak_bytes)},
                  {"estimated", json_boolean(share->figures.estimated)});
}

static json_t *heap_value(const struct heap_row *heap)
{
    return OBJECT({"peak_bytes", value_number(heap->peak_bytes)},
                  {"live_bytes", value_number(heap->live_bytes)},
                  {"estimated", json_boolean(heap->sampled_bytes > 0)});
}

static json_t *rank_value(const void *item)
{
    const struct rank_heap *rank = item;
    return OBJECT({"rank", value_rank(rank->row->rank)}, {NULL, heap_value(rank->row)},
                  {"at_peak", ARRAY(rank->shares, rank->share_count, share_value)});
}

static json_t *module_value(const void *item)
{
    const struct static_item *module = item;
    return OBJECT({"module", value_text(module->module_name)},
                  {"bytes", value_number(module->bytes)});
}

static json_t *variable_value(const void *item)
{
    const struct static_item *variable = item;
    return OBJECT({"name", value_text(variable->name)}, {NULL, module_value(variable)});
}

json_t *json_view_memory(const struct analysis *analysis)
{
    const struct memory_analysis *memory = &analysis->memory;
    if (memory->rank_count == 0)
        return json_null();
    return OBJECT(
        {NULL, heap_value(&memory->total)},
        {"exact_bytes", value_number(memory->total.exact_bytes)},
        {"sites", value_array(memory->lines, memory->line_count, sizeof(void *), line_value)},
        {"ranks", ARRAY(memory->ranks, memory->rank_count, rank_value)},
        {"variables", ARRAY(memory->variables, memory->variable_count, variable_value)},
        {"static_data", ARRAY(memory->modules, memory->module_count, module_value)});
}
