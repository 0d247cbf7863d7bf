/* The subjects of a report. Each has a file that describes its tables. */
#ifndef MPIPROF_REPORT_TABLES_SUBJECTS_H
#define MPIPROF_REPORT_TABLES_SUBJECTS_H

#include "common/profile/profile.h"
#include "report/analysis/analysis.h"
#include "report/tables/table.h"

/* In the order of the report: the function that adds a subject's tables, its heading, and the kinds
 * of row that it claims, each with a comma. The others get tables from their schemas. */
// clang-format off
#define SUBJECTS(SUBJECT)                                                                          \
    SUBJECT(job_tables, "Job", ROW_KINDS_OF(job))                                                  \
    SUBJECT(selection_tables, "Selection", )                                                       \
    SUBJECT(timeline_tables, "Timeline", ROW_KINDS_OF(timeline))                                   \
    SUBJECT(critical_path_tables, "From the trace", )                                              \
    SUBJECT(exact_wait_tables, "From the trace", )                                                 \
    SUBJECT(named_region_tables, "Regions", ROW_KINDS_OF(regions))                                 \
    SUBJECT(sample_tables, "Code", ROWS_SAMPLING, ROWS_SAMPLES,)                                   \
    SUBJECT(blocked_tables, "Code", ROWS_SLEEPS, ROWS_MONITORS,)                                   \
    SUBJECT(mpi_call_tables, "MPI", ROWS_MPI_CALLS, ROWS_MPI_WAITS, ROWS_MPI_CALLERS,              \
            ROWS_MPI_SIZES, ROWS_MPI_FILE_WAITS,)                                                  \
    SUBJECT(mpi_traffic_tables, "MPI", ROWS_MPI_PAIRS, ROWS_MPI_COMMUNICATORS, ROWS_MPI_FILES,)    \
    SUBJECT(openmp_overhead_tables, "OpenMP", ROWS_OPENMP_REGIONS, ROWS_OPENMP_THREADS,)           \
    SUBJECT(openmp_tables, "OpenMP", ROWS_CONSTRUCTS, ROWS_OPENMP_HOLDERS, ROWS_OPENMP_TASKS,)     \
    SUBJECT(io_tables, "File I/O", ROW_KINDS_OF(io) ROWS_IO_CALLERS,)                              \
    SUBJECT(openmp_target_tables, "OpenMP", ROWS_OPENMP_TARGETS,)                                  \
    SUBJECT(call_stack_tables, "Code", ROWS_STACKS,)                                               \
    SUBJECT(count_tables, "Code", ROWS_CALL_ARCS, ROWS_COUNTED_LINES, ROWS_LINE_COUNTS,)           \
    SUBJECT(counter_tables, "Counters", ROWS_COUNTERS,)                                            \
    SUBJECT(memory_tables, "Memory", ROWS_HEAPS, ROWS_HEAP_FRAMES, ROWS_HEAP_SITES,                \
            ROWS_STATIC_DATA, ROWS_VARIABLES,)                                                     \
    SUBJECT(whole_command_tables, "Start-up and shut-down", ROWS_STARTUP_SAMPLES,)                 \
    SUBJECT(unclaimed_tables, "Other measurements", )                                              \
    SUBJECT(rank_tables, "Ranks and threads", ROWS_LAST_CALLS, ROWS_AWAITED, ROWS_MEMBERSHIPS,)    \
    SUBJECT(last_stack_tables, "Ranks and threads", ROWS_LAST_STACKS,)                             \
    SUBJECT(trace_tables, "Ranks and threads", ROW_KINDS_OF(trace)) \
    SUBJECT(finding_tables, "Findings", )
// clang-format on

#define DECLARE_SUBJECT(add, ...)                                                                  \
    void add(struct report_tables *tables, const struct analysis *analysis);
SUBJECTS(DECLARE_SUBJECT)
#undef DECLARE_SUBJECT

/* The counts of a scope, which may be NULL, and for scripts the figures that follow from them. */
void put_counters(struct table_row *row, const struct counted_scope *scope);

/* Adds the table "other.SCHEMA". Its rows are summed over ranks, threads, named regions and time
 * bins, and the costliest come first. The cost is the first summed time, or else the first sum. */
void tables_add_from_schema(struct report_tables *tables, const struct profile *profile,
                            enum row_kind kind);

#endif
