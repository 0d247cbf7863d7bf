/* The short tables that the page shows of a selected stretch. */
#ifndef MPIPROF_REPORT_HTML_COST_TABLES_H
#define MPIPROF_REPORT_HTML_COST_TABLES_H

#include "report/html/costs.h"

/* What the tables of many stretches have in common is kept once. */
struct shared_values {
    json_t *values;  /* an array */
    json_t *indices; /* into that, by a value's text */
};

/* Each table that has rows is an array: the index of all but its rows, and then those. A row has
 * the index of its names, and then its figures. NULL when out of memory. */
json_t *html_cost_tables(const struct costliest *costliest, struct shared_values *shared);

#endif
