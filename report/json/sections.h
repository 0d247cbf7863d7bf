/* The parts of the JSON view. Each returns a new object, or NULL when out of memory. */
#ifndef MPIPROF_REPORT_JSON_SECTIONS_H
#define MPIPROF_REPORT_JSON_SECTIONS_H

#include "report/analysis/analysis.h"
#include "report/render/values.h"

/* Holds the top-level fields job, sources, ranks and threads. */
json_t *json_view_job(const struct analysis *analysis);
json_t *json_view_time_split(struct time_split time);

json_t *json_view_mpi(const struct analysis *analysis);
json_t *json_view_mpi_callers(const struct analysis *analysis);
json_t *json_view_samples(const struct analysis *analysis);
json_t *json_view_selection(const struct analysis *analysis);
json_t *json_view_openmp(const struct analysis *analysis);

/* Holds the top-level fields efficiency, findings and findings_withheld. */
json_t *json_view_findings(const struct analysis *analysis);
json_t *json_view_efficiency(const struct efficiency *efficiency);

/* Holds the top-level fields regions and region_tree. */
json_t *json_view_named_regions(const struct analysis *analysis);

/* Each is null if nothing was counted. */
json_t *json_view_calls(const struct analysis *analysis);
json_t *json_view_coverage(const struct analysis *analysis);
json_t *json_view_memory(const struct analysis *analysis);
json_t *json_view_counters(const struct analysis *analysis);

/* Holds the fields counters, scaled_counters and derived. `scope` may be NULL. */
json_t *json_view_counts_in(const struct counter_analysis *counters,
                            const struct counted_scope *scope);

#endif
