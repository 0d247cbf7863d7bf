/* The exact calls of instrumented functions, summed over ranks. */
#ifndef MPIPROF_REPORT_ANALYSIS_CALLS_H
#define MPIPROF_REPORT_ANALYSIS_CALLS_H

#include "common/sources/calls/rows.h"
#include "report/analysis/spread.h"

struct called_function {
    const struct source_place *place;
    struct call_arc_row figures;
    struct spread calls;
    struct spread self;
};

struct exact_arc {
    struct source_place caller; /* unknown for a thread's outermost calls */
    const struct source_place *callee;
    struct call_arc_row figures;
};

struct exact_calls {
    struct called_function *functions; /* most self time first */
    size_t function_count;
    struct exact_arc *arcs; /* most total time first */
    size_t arc_count;
    wide_int self_ns; /* of all functions */
};

struct exact_calls exact_calls_analyse(const struct profile *profile, struct arena *arena);

#endif
