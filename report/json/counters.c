/* The "counters" object of the JSON view, and the counters of a named region. */
#include "report/analysis/derived.h"
#include "report/json/sections.h"

/* The name is a user's text. */
static json_t *with_field(json_t *object, const char *name, json_t *value)
{
    json_t *key = value_text(name);
    if (json_object_set_new(object, json_string_value(key), value) != 0) {
        json_decref(object);
        object = NULL;
    }
    json_decref(key);
    return object;
}

json_t *json_view_counts_in(const struct counter_analysis *counters,
                            const struct counted_scope *scope)
{
    json_t *counts = json_object(), *scaled = json_array(), *figures = json_object();
    json_t *scaled_figures = json_array();
    for (size_t number = 0; scope && number < counters->name_count; number++) {
        counts =
            with_field(counts, counters->names[number], value_number(scope_value(scope, number)));
        if (scope->counts[number].is_scaled)
            scaled = value_append(scaled, value_text(counters->names[number]));
    }
    for (size_t index = 0; scope && index < DERIVATION_COUNT; index++) {
        struct derived figure = derive(&derivations[index], counters, scope);
        if (figure.is_known)
            figures = with_field(figures, derivations[index].field, json_real(figure.value));
        if (figure.is_scaled)
            scaled_figures = value_append(scaled_figures, value_text(derivations[index].field));
    }
    return OBJECT({"counters", counts}, {"scaled_counters", scaled}, {"derived", figures},
                  {"scaled_derived", scaled_figures});
}

static json_t *identity_value(const struct counted_scope *scope)
{
    if (scope->kind == COUNTED_PARALLEL)
        return value_place(&scope->place);
    if (scope->kind == COUNTED_THREAD)
        return OBJECT({"rank", value_rank(scope->rank)}, {"thread", value_number(scope->thread)});
    return OBJECT({"rank", value_rank(scope->rank)});
}

static json_t *scopes_value(const struct counter_analysis *counters, enum counted_kind kind)
{
    json_t *array = json_array();
    for (size_t index = 0; index < counters->scopes[kind].count; index++) {
        const struct counted_scope *scope = counters->scopes[kind].items[index];
        array = value_append(array, OBJECT({NULL, identity_value(scope)},
                                           {NULL, json_view_counts_in(counters, scope)}));
    }
    return array;
}

json_t *json_view_counters(const struct analysis *analysis)
{
    const struct counter_analysis *counters = &analysis->counters;
    if (counters->name_count == 0)
        return json_null();
    return OBJECT({"job", json_view_counts_in(counters, counters->scopes[COUNTED_JOB].items[0])},
                  {"ranks", scopes_value(counters, COUNTED_RANK)},
                  {"threads", scopes_value(counters, COUNTED_THREAD)},
                  {"parallel_regions", scopes_value(counters, COUNTED_PARALLEL)});
}
