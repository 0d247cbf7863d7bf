/* The part of a run that a page is of, and what the page needs to show it over time. A function
 * that gives JSON gives NULL when out of memory. */
#ifndef MPIPROF_REPORT_HTML_SCOPE_H
#define MPIPROF_REPORT_HTML_SCOPE_H

#include "report/analysis/analysis.h"

#include <jansson.h>

/* The bins at which a selected stretch can begin or end. The first and last are the page's. */
struct edges {
    size_t bins[MOST_BINS + 1];
    size_t count;
};

struct scope {
    const struct analysis *run; /* of the whole job and run; it has a timeline */
    struct selection selection; /* its thread is 0 or unknown */
    size_t first_bin, end_bin;
    const struct rank_timeline *ranks;
    size_t rank_count;
    struct edges edges;
};

/* The ranks by time, with as many columns as fit in about `room_bytes`. */
json_t *html_lanes(const struct scope *scope, size_t room_bytes);

/* The ends of the phases and of the findings' stretches are among them. */
struct edges scope_edges(const struct scope *scope, const struct findings *findings);

/* The efficiency and the coarse bins of every stretch that the reader can select. */
json_t *html_stretches(const struct scope *scope);

#endif
