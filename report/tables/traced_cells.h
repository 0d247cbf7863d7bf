/* Cells that the tables of exact waits and of the critical path share. */
#ifndef MPIPROF_REPORT_TABLES_TRACED_CELLS_H
#define MPIPROF_REPORT_TABLES_TRACED_CELLS_H

#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/trace/traced_run.h"

#define LISTED(list, function) POINTERS((const void *const *)(list).items, (list).count, function)

static inline const char *rank_heading(const struct table_row *row)
{
    return row->analysis->traced_run->rank_count > 1 ? "On rank" : NULL;
}

/* People read "3 (85.0%)". */
static inline void put_main_share(struct table_row *row, const char *field, const char *time_field,
                                  const char *heading, struct main_share main, wide_int whole_ns)
{
    PUT(row, field, heading, NUMBER(main.time_ns ? main.number : UNKNOWN),
        .label = main.time_ns ? LABEL(row, phrase_format("%s (%s)", phrase_number(main.number).text,
                                                         phrase_share(main.time_ns, whole_ns).text))
                              : NULL);
    PUT(row, time_field, NULL, TIME(main.time_ns ? main.time_ns : UNKNOWN));
}

/* The site may be NULL. Routes are those of the whole run, by the profile's samples. */
static inline void put_site_routes(struct table_row *row, const struct traced_site *site,
                                   bool starts_block)
{
    static const struct routes none;
    const struct call_summaries *calls = &analysis_of_run(row->analysis)->sites;
    const struct routes *routes = &none;
    for (size_t index = 0; site && site->is_mpi && routes == &none && index < calls->count; index++)
        if (name_order(calls->items[index].key->name, site->name) == 0 &&
            place_order(&calls->items[index].key->place, &site->place) == 0)
            routes = &calls->items[index].routes;
    put_routes(row, routes, site ? &site->place : &UNKNOWN_PLACE, starts_block);
}

#endif
