/* Hardware and software counters, and the figures that follow from them. */
#include "common/base/text.h"
#include "report/analysis/derived.h"
#include "report/text/sections.h"

#include <string.h>

enum { NAME_COLUMNS = 40 };

static struct phrase label_of(const struct counted_scope *scope)
{
    switch (scope->kind) {
    case COUNTED_JOB:
        return phrase_text("total");
    case COUNTED_RANK:
        return phrase_rank(scope->rank);
    case COUNTED_THREAD:
        return phrase_format("%s.%s", phrase_rank(scope->rank).text,
                             scope->thread == UNKNOWN ? "rest" : phrase_number(scope->thread).text);
    case COUNTED_REGION:
        return phrase_keep_start(scope->region->name, NAME_COLUMNS);
    default:
        return phrase_site(&scope->place);
    }
}

static void fill_counts(const void *row, const void *context, struct phrase *cell)
{
    const struct counted_scope *scope = *(struct counted_scope *const *)row;
    const struct counter_analysis *counters = context;
    *cell++ = label_of(scope);
    for (size_t number = 0; number < counters->name_count; number++) {
        const char *name = counters->names[number];
        wide_int value = scope_value(scope, number);
        bool is_time = text_has_word("task-clock cpu-clock", name, strlen(name));
        *cell++ = phrase_estimate(is_time ? phrase_time(value) : phrase_count(value),
                                  scope->counts[number].is_scaled);
    }
}

static struct phrase rate_of(double per_s)
{
    const char *prefix = " kMGTPE";
    for (; per_s >= 999.5 && prefix[1]; prefix++)
        per_s /= 1000;
    return phrase_format(*prefix == ' ' ? "%.3g" : "%.3g %c", per_s, *prefix);
}

static struct phrase spell(enum derived_unit unit, double value)
{
    if (unit == DERIVED_RATE)
        return rate_of(value);
    return unit == DERIVED_SHARE ? phrase_format("%.3g%%", 100 * value)
                                 : phrase_format("%.3g", value);
}

static void fill_derived(const void *row, const void *context, struct phrase *cell)
{
    const struct counted_scope *scope = *(struct counted_scope *const *)row;
    *cell++ = label_of(scope);
    for (size_t index = 0; index < DERIVATION_COUNT; index++) {
        struct derived figure = derive(&derivations[index], context, scope);
        *cell++ = figure.is_known ? phrase_estimate(spell(derivations[index].unit, figure.value),
                                                    figure.is_scaled)
                                  : phrase_text(NULL);
    }
}

static bool any_is_derived(const struct counter_analysis *counters, enum counted_kind kind)
{
    const struct counted_scopes *scopes = &counters->scopes[kind];
    for (size_t row = 0; row < scopes->count; row++)
        for (size_t index = 0; index < DERIVATION_COUNT; index++)
            if (derive(&derivations[index], counters, scopes->items[row]).is_known)
                return true;
    return false;
}

static bool any_is_known(const struct counter_analysis *counters, enum counted_kind kind)
{
    const struct counted_scopes *scopes = &counters->scopes[kind];
    for (size_t row = 0; row < scopes->count; row++)
        for (size_t number = 0; number < counters->name_count; number++)
            if (scope_value(scopes->items[row], number) != UNKNOWN)
                return true;
    return false;
}

static void write_kind(struct page *page, const struct counter_analysis *counters,
                       enum counted_kind kind, const char *subject, const char *key)
{
    if (!any_is_known(counters, kind))
        return;
    struct phrase headings[MOST_COUNTERS], title = phrase_format("Counters %s", subject);
    struct grid_column columns[1 + MOST_COUNTERS] = {{key, GRID_LABEL, false}};
    for (size_t number = 0; number < counters->name_count; number++) {
        headings[number] = phrase_keep_end(phrase_text(counters->names[number]), NAME_COLUMNS);
        columns[1 + number] = (struct grid_column){headings[number].text, GRID_FIGURE, false};
    }
    struct grid grid = {title.text,
                        columns,
                        1 + counters->name_count,
                        .key_columns = 1,
                        .rows = counters->scopes[kind].items,
                        .row_bytes = sizeof(void *),
                        .row_count = counters->scopes[kind].count,
                        .row_limit = TABLE_ROWS,
                        .fill = fill_counts,
                        .context = counters};
    grid_write(page, &grid);
    if (!any_is_derived(counters, kind))
        return;
    title = phrase_format("Derived figures %s", subject);
    for (size_t index = 0; index < DERIVATION_COUNT; index++)
        columns[1 + index] = (struct grid_column){derivations[index].heading, GRID_FIGURE, false};
    grid.column_count = 1 + DERIVATION_COUNT;
    grid.fill = fill_derived;
    grid.title = title.text;
    grid_write(page, &grid);
}

static bool any_is_scaled(const struct counter_analysis *counters)
{
    for (size_t number = 0; number < counters->name_count; number++)
        if (counters->scopes[COUNTED_JOB].items[0]->counts[number].is_scaled)
            return true;
    return false;
}

void text_counters(struct page *page, const struct analysis *analysis)
{
    const struct counter_analysis *counters = &analysis->counters;
    if (!any_is_known(counters, COUNTED_THREAD))
        return;
    const struct counted_scopes *scopes = counters->scopes;
    write_kind(page, counters, COUNTED_JOB, "in all", "Scope");
    if (any_is_scaled(counters))
        page_paragraph(page, "",
                       "A count marked " ESTIMATE_MARK
                       " took turns on the hardware, and is scaled up.");
    write_kind(page, counters, COUNTED_REGION, "by named region", "Region");
    write_kind(page, counters, COUNTED_PARALLEL, "by OpenMP region", "Where");
    if (scopes[COUNTED_RANK].count > 1)
        write_kind(page, counters, COUNTED_RANK, "by rank", "Rank");
    if (scopes[COUNTED_THREAD].count > scopes[COUNTED_RANK].count)
        write_kind(page, counters, COUNTED_THREAD, "by thread", "Rank.thread");
}
