/* The subjects of a report. Each has a file that describes its tables. */
#ifndef MPIPROF_REPORT_TABLES_SUBJECTS_H
#define MPIPROF_REPORT_TABLES_SUBJECTS_H

#include "report/analysis/analysis.h"
#include "report/tables/table.h"

/* The function that adds a subject's tables, and its heading, in the order of the report. */
#define FOR_EACH_SUBJECT(X)                                                                        \
    X(job_tables, "Job")                                                                           \
    X(selection_tables, "Selection")                                                               \
    X(named_region_tables, "Regions")                                                              \
    X(sample_tables, "Code")                                                                       \
    X(mpi_call_tables, "MPI")                                                                      \
    X(mpi_traffic_tables, "MPI")                                                                   \
    X(openmp_tables, "OpenMP")                                                                     \
    X(call_stack_tables, "Code")                                                                   \
    X(count_tables, "Code")                                                                        \
    X(counter_tables, "Counters")                                                                  \
    X(memory_tables, "Memory")                                                                     \
    X(rank_tables, "Ranks and threads")                                                            \
    X(finding_tables, "Findings")

#define DECLARE_SUBJECT(add, heading)                                                              \
    void add(struct report_tables *tables, const struct analysis *analysis);
FOR_EACH_SUBJECT(DECLARE_SUBJECT)
#undef DECLARE_SUBJECT

#endif
