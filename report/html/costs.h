/* The costliest functions, sites, constructs and regions of many stretches. The figures are those
 * of stretch_analyse(), which would take too long for hundreds of them. */
#ifndef MPIPROF_REPORT_HTML_COSTS_H
#define MPIPROF_REPORT_HTML_COSTS_H

#include "report/base/catalogue.h"
#include "report/html/scope.h"

enum cost_kind { OF_FUNCTION, OF_REGION, OF_MPI_SITE, OF_CONSTRUCT, OF_IO_SITE, COST_KIND_COUNT };

/* In and out are bytes received and sent, or read and written, or a construct's wait and work. */
enum cost_figure { COST_TIME, COST_CALLS, COST_IN, COST_OUT, COST_FIGURE_COUNT };

enum { LISTED_COSTS = 10 };

struct cost {
    int64_t kind;
    union {
        const struct code_function *function; /* NULL for unknown code */
        const struct named_summary *region;
        const struct group_key *site; /* or construct; the rest have no name */
    };
    bool estimated;
    double figures[COST_FIGURE_COUNT];
};

struct costliest {
    wide_int measured_ns; /* that their times are shares of */
    struct cost items[COST_KIND_COUNT][LISTED_COSTS];
    size_t counts[COST_KIND_COUNT];
};

struct binned_costs {
    const struct scope *scope;
    int64_t bin_ns;
    size_t bin_count;
    struct catalogue costs, sums, threads;
    struct arena *arena;
};

/* The arena remembers if memory ran out, and then there is nothing to ask. */
void costs_gather(struct binned_costs *all, const struct scope *scope, struct arena *arena);

/* Of a span of whole coarse bins. What takes under a thousandth of the time is left out. */
void costs_in_span(struct binned_costs *all, struct span span, struct costliest *costliest);

#endif
