/* Phrases and cells for sampled code and its figures. */
#ifndef MPIPROF_REPORT_TABLES_CODE_CELLS_H
#define MPIPROF_REPORT_TABLES_CODE_CELLS_H

#include "report/analysis/analysis.h"
#include "report/analysis/samples/samples.h"
#include "report/tables/table.h"

/* "halo.c", or the module if no file is known, or both if the function has a namesake. */
struct phrase phrase_code_home(const struct code_function *function);

/* For lists with no column for the home: "solve", or "helper (halo.c, app)" if it has a namesake.
 */
struct phrase phrase_code_distinct(const struct code_function *function);

/* "halo.c:88", or the module. */
struct phrase phrase_code_where(const struct code_line *line);

/* "halo.c:88", or the function. Empty for NULL. */
struct phrase phrase_code_caller(const struct code_line *line);

/* "KSPSolve at ksp.c:18", or only the line if the entry is NULL or `function` itself. */
struct phrase phrase_called_from(const struct code_function *function,
                                 const struct code_function *entry, const struct code_line *line);

/* The event that was sampled, or nothing. */
struct phrase phrase_event(const struct sample_analysis *samples);

/* For people. The home is the function's file or module, and is the row's key. */
void put_code_name(struct table_row *row, const char *heading,
                   const struct code_function *function);
void put_code_home(struct table_row *row, const char *heading,
                   const struct code_function *function);

/* For scripts: function, file and module, and a line's number. */
void put_code_fields(struct table_row *row, const struct code_function *function);
void put_line_fields(struct table_row *row, const struct code_line *line);

/* The user's lines behind a site: the main one for people, unless the site is that line, and all
 * for scripts. */
void put_routes(struct table_row *row, const struct routes *routes, const struct source_place *site,
                bool starts_block);

/* How people see sampled figures. With no headings, they see only the counts. */
struct sampled_view {
    const char *time_heading, *share_heading;
    wide_int whole_ns;
    bool costs_events; /* otherwise the time is the row's cost */
};

void put_sampled(struct table_row *row, const struct sample_figures *figures,
                 struct sampled_view view);

/* For scripts: the same figures, and the times of all that lies under the code. */
void put_hot_figures(struct table_row *row, const struct hot_figures *figures);

#endif
