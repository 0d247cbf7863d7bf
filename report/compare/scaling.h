/* How a program scales over runs with more and more ranks or threads. */
#ifndef MPIPROF_REPORT_COMPARE_SCALING_H
#define MPIPROF_REPORT_COMPARE_SCALING_H

#include "report/compare/costs.h"

/* A table has a column for each. */
enum { MOST_SCALING_RUNS = 16 };

/* Each ratio is to the first point, and is negative if unknown. */
struct scaling_point {
    struct run run;
    double work; /* the size of its problem: 1 unless scaling is weak */
    double speedup;
    double efficiency;  /* the speed-up for each thread */
    double computation; /* below 1 if the same work took more useful time */
};

struct growing_cost {
    const struct cost *at[MOST_SCALING_RUNS]; /* NULL where it never ran */
    const struct cost *last;
    wide_int excess; /* in the last run, beyond that of perfect scaling */
};

struct scaling {
    bool is_weak;
    struct scaling_point points[MOST_SCALING_RUNS]; /* fewest threads first */
    size_t point_count;
    /* Those of the main sets together, then each other set's; the most excess first. */
    struct growing_cost *costs;
    size_t cost_count;
};

/* Takes at least two runs. */
void scaling_analyse(struct scaling *scaling, const struct run *runs, size_t count, bool is_weak,
                     struct arena *arena);

#endif
