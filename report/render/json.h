/* Any tables as JSON. A function that gives JSON gives NULL when out of memory. */
#ifndef MPIPROF_REPORT_RENDER_JSON_H
#define MPIPROF_REPORT_RENDER_JSON_H

#include "report/tables/table.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Null for a place, whose parts are cells of their own. An object has no members yet. */
json_t *json_of_cell(const struct table_row *row, const struct cell *cell);

/* An object of the cells that have a field. If the first field is "", just that cell's value. */
json_t *json_of_row(const struct table_row *row);

/* A document of "format", "version", the fields, which it takes over, and each table at its path.
 * Only one row is in memory at a time. False if the stream or memory failed, and errno says which.
 */
bool json_document_write(const char *format, json_t *fields, const struct report_tables *tables,
                         FILE *stream);
bool json_tables_write(const char *format, const struct report_tables *tables, FILE *stream);

#endif
