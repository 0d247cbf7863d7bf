#include "report/html/cost_tables.h"

#include "report/analysis/time/stretch_places.h"
#include "report/base/figures.h"
#include "report/html/parts.h"
#include "report/render/values.h"
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"

#include <stdlib.h>

#define FIGURE(which) figure_of(cost->figures[which])

static void put_time(struct table_row *row, const char *heading, const struct cost *cost)
{
    const struct costliest *costliest = row->context;
    PUT(row, NULL, heading, TIME(FIGURE(COST_TIME)), .estimated = cost->estimated);
    PUT(row, NULL, "Share", SHARE(FIGURE(COST_TIME), costliest->measured_ns));
}

static void put_site_names(struct table_row *row, const char *heading, const struct group_key *site)
{
    PUT(row, NULL, heading, TEXT(site->name ? site->name : REST_NAME));
    put_site(row, "Where", &site->place);
    put_site_function(row, &site->place, false);
}

ROW_FUNCTION(describe_function, const struct cost *cost)
{
    static const struct code_function unknown;
    put_code_name(row, "Function", cost->function ? cost->function : &unknown);
    put_code_home(row, "In", cost->function ? cost->function : &unknown);
    put_time(row, "Self", cost);
}

ROW_FUNCTION(describe_region, const struct cost *cost)
{
    PUT(row, NULL, "Region", NAME(cost->region->name));
    put_time(row, "Time", cost);
    PUT(row, NULL, "Calls", COUNT(FIGURE(COST_CALLS)));
}

ROW_FUNCTION(describe_mpi_site, const struct cost *cost)
{
    put_site_names(row, "Call", cost->site);
    put_time(row, "Time", cost);
    PUT(row, NULL, "Calls", COUNT(FIGURE(COST_CALLS)));
    PUT(row, NULL, "Sent", BYTES(FIGURE(COST_OUT)), .blank_if_zero = true);
    PUT(row, NULL, "Received", BYTES(FIGURE(COST_IN)), .blank_if_zero = true);
}

ROW_FUNCTION(describe_construct, const struct cost *cost)
{
    put_site_names(row, "Kind", cost->site);
    put_time(row, "Time", cost);
    PUT(row, NULL, "Count", COUNT(FIGURE(COST_CALLS)));
    PUT(row, NULL, "Work", TIME(FIGURE(COST_OUT)), .estimated = cost->estimated);
    PUT(row, NULL, "Wait", TIME(FIGURE(COST_IN)));
}

ROW_FUNCTION(describe_io_site, const struct cost *cost)
{
    put_site_names(row, "Call", cost->site);
    put_time(row, "Time", cost);
    PUT(row, NULL, "Calls", COUNT(FIGURE(COST_CALLS)));
    PUT(row, NULL, "Read", BYTES(FIGURE(COST_IN)), .blank_if_zero = true);
    PUT(row, NULL, "Written", BYTES(FIGURE(COST_OUT)), .blank_if_zero = true);
}

/* Takes over the value. */
static json_t *index_of(struct shared_values *shared, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (text && !json_object_get(shared->indices, text) &&
        json_array_append(shared->values, value) == 0)
        json_object_set_new(shared->indices, text,
                            json_integer((json_int_t)json_array_size(shared->values) - 1));
    json_t *index = text ? json_incref(json_object_get(shared->indices, text)) : NULL;
    free(text);
    json_decref(value);
    return index;
}

static json_t *append_cells(json_t *array, const json_t *row, size_t first, size_t end)
{
    for (size_t index = first; index < end; index++)
        array = value_append(array, json_incref(json_array_get(row, index)));
    return array;
}

/* Takes the rows out of a packed table. Each begins with `names` cells. */
static json_t *compact(json_t *table, size_t names, struct shared_values *shared)
{
    json_t *rows = json_incref(json_object_get(table, "rows"));
    json_object_del(table, "rows");
    json_t *parts = value_append(json_array(), index_of(shared, json_incref(table)));
    for (size_t index = 0; index < json_array_size(rows); index++) {
        const json_t *row = json_array_get(rows, index);
        json_t *key = index_of(shared, append_cells(json_array(), row, 0, names));
        parts = value_append(
            parts, append_cells(value_append(json_array(), key), row, names, json_array_size(row)));
    }
    json_decref(rows);
    return parts;
}

static void add_tables(struct report_tables *tables, const struct costliest *costliest)
{
#define COSTS(kind, describe)                                                                      \
    ITEMS(costliest->items[kind], costliest->counts[kind], describe), .context = costliest
    ADD_TABLE(tables, "samples.functions", NULL, "Hot functions in the stretch",
              COSTS(OF_FUNCTION, describe_function), .key_columns = 2);
    ADD_TABLE(tables, "regions", NULL, "Named regions in the stretch",
              COSTS(OF_REGION, describe_region), .key_columns = 1);
    ADD_TABLE(tables, "mpi.sites", NULL, "MPI call sites in the stretch",
              COSTS(OF_MPI_SITE, describe_mpi_site), .key_columns = 3);
    ADD_TABLE(tables, "openmp.constructs", NULL, "OpenMP constructs in the stretch",
              COSTS(OF_CONSTRUCT, describe_construct), .key_columns = 3);
    ADD_TABLE(tables, "io.sites", NULL, "File I/O in the stretch",
              COSTS(OF_IO_SITE, describe_io_site), .key_columns = 3);
}

json_t *html_cost_tables(const struct costliest *costliest, struct shared_values *shared)
{
    struct report_tables tables = {0};
    add_tables(&tables, costliest);
    json_t *packed = tables.arena.out_of_memory ? NULL : html_tables(&tables, SIZE_MAX);
    json_t *with_rows = packed ? json_array() : NULL;
    for (size_t index = 0; with_rows && index < tables.count; index++)
        if (tables.items[index].rows.count > 0)
            with_rows = value_append(with_rows, compact(json_array_get(packed, index),
                                                        tables.items[index].key_columns, shared));
    json_decref(packed);
    tables_release(&tables);
    return with_rows;
}
