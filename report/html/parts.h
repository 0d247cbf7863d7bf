/* What the HTML report is made of. A function that gives JSON gives NULL when out of memory. */
#ifndef MPIPROF_REPORT_HTML_PARTS_H
#define MPIPROF_REPORT_HTML_PARTS_H

#include "report/analysis/analysis.h"

#include <jansson.h>
#include <stdio.h>

/* From bundle.py. */
extern const char html_before_data[], html_after_data[];

/* The lists of the JSON view, each as { fields, rows, left_out }, and cut to a share of the file's
 * size unless `all_rows`. */
json_t *html_tables(json_t *view, bool all_rows);

/* Point-to-point traffic on a grid of bounded size; null if there was none. */
json_t *html_heat_map(const struct analysis *analysis);

/* JSON that cannot end the script element that holds it. */
bool script_json_write(const json_t *value, FILE *stream);
size_t script_json_bytes(const json_t *value);

#endif
