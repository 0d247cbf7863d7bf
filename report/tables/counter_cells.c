#include "report/tables/counter_cells.h"

#include "common/base/text.h"
#include "report/analysis/derived.h"

#include <string.h>

ROW_FUNCTION(name_scaled_count, const struct counter_row *count)
{
    if (count_is_scaled(count))
        PUT(row, "", NULL, TEXT(row->analysis->counters.names[row->index]));
}

void put_counts(struct table_row *row, const struct counted_scope *scope)
{
    const struct counter_analysis *counters = &row->analysis->counters;
    size_t count = scope ? counters->name_count : 0, object = row_open_object(row, "counters");
    for (size_t number = 0; number < count; number++) {
        const char *name = counters->names[number];
        bool is_time = text_has_word("task-clock cpu-clock", name, strlen(name));
        PUT(row, name, name, .type = is_time ? CELL_NANOSECONDS : CELL_COUNT,
            .number = scope_value(scope, number),
            .estimated = count_is_scaled(scope->counts[number]));
    }
    row_close_object(row, object);
    PUT(row, "scaled_counters", NULL,
        VALUES(POINTERS(scope ? scope->counts : NULL, count, name_scaled_count)));
}

ROW_FUNCTION(name_scaled_figure, const struct counted_scope *scope)
{
    const struct derivation *derivation = &derivations[row->index];
    if (derive(derivation, &row->analysis->counters, scope).is_scaled)
        PUT(row, "", NULL, TEXT(derivation->field));
}

void put_derived(struct table_row *row, const struct counted_scope *scope)
{
    static const enum cell_type types[] = {
        [DERIVED_RATIO] = CELL_REAL, [DERIVED_SHARE] = CELL_FRACTION, [DERIVED_RATE] = CELL_RATE};
    size_t count = scope ? DERIVATION_COUNT : 0, object = row_open_object(row, "derived");
    for (const struct derivation *each = derivations; each < derivations + count; each++) {
        struct derived figure = derive(each, &row->analysis->counters, scope);
        PUT(row, figure.is_known ? each->field : NULL, each->heading, .type = types[each->unit],
            .real = figure.is_known ? figure.value : -1, .estimated = figure.is_scaled);
    }
    row_close_object(row, object);
    /* A row for each derivation, all of the one scope. */
    struct row_list scaled = ITEMS(scope, count, name_scaled_figure);
    scaled.item_bytes = 0;
    PUT(row, "scaled_derived", NULL, VALUES(scaled));
}
