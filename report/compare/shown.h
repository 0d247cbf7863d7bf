/* Runs and costs as both comparisons show them, in text and in JSON. */
#ifndef MPIPROF_REPORT_COMPARE_SHOWN_H
#define MPIPROF_REPORT_COMPARE_SHOWN_H

#include "report/compare/costs.h"
#include "report/render/grid.h"
#include "report/render/values.h"

/* "MPI_Send at halo.c:88", "barrier wait at flux.c:52", or "solve (flux.c)". */
struct phrase phrase_cost(const struct cost *cost);

/* NULL reads as no time. */
struct phrase phrase_cost_time(const struct cost *cost);

/* "+1.20 s" or "-3.00 ms". */
struct phrase phrase_change(wide_int change_ns);

/* Notes on what makes the run's figures differ in kind from another's. `measured_elsewhere` says
 * which kinds of cost the other runs have. */
void run_write_remarks(struct page *page, const struct run *run, const bool *measured_elsewhere);

/* As grid_write(), whose own remedy for a cut table is a command that shows one profile. */
void comparison_grid_write(struct page *page, struct grid grid);

json_t *run_value(const struct run *run);

/* Its kind, name and place. */
json_t *cost_key_value(const struct cost *cost);

/* Unlike value_seconds(), takes negative times. */
json_t *change_value(wide_int change_ns);

#endif
