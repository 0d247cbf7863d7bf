/* The part of a run that a page is of, and what the page needs to show it over time. A function
 * that gives JSON gives NULL when out of memory. */
#ifndef MPIPROF_REPORT_HTML_SCOPE_H
#define MPIPROF_REPORT_HTML_SCOPE_H

#include "report/analysis/analysis.h"

#include <jansson.h>

struct scope {
    const struct analysis *run; /* of the whole job and run; it has a timeline */
    struct selection selection; /* its thread is 0 or unknown */
    size_t first_bin, end_bin;
    const struct rank_timeline *ranks;
    size_t rank_count;
};

/* A bin's time by state, of the threads that the page is of. */
static inline const wide_int *scope_state_ns(const struct scope *scope,
                                             const struct timeline_bin *bin)
{
    return scope->selection.thread == 0 ? bin->main_ns : bin->state_ns;
}

/* The ranks by time, with as many columns as fit in about `room_bytes`. */
json_t *html_lanes(const struct scope *scope, size_t room_bytes);

/* The figures of every stretch that the reader can select. Those of the findings are among them. */
json_t *html_stretches(const struct scope *scope, const struct findings *findings);

#endif
