/* This source's kinds of row and record, for list.h. */

#define openmp_ROW_KINDS(KIND)                                                                     \
    KIND(ROWS_CONSTRUCTS, openmp_constructs_schema)                                                \
    KIND(ROWS_OPENMP_REGIONS, openmp_regions_schema)                                               \
    KIND(ROWS_OPENMP_TASKS, openmp_tasks_schema)                                                   \
    KIND(ROWS_OPENMP_HOLDERS, openmp_holders_schema)                                               \
    KIND(ROWS_OPENMP_THREADS, openmp_threads_schema)                                               \
    KIND(ROWS_OPENMP_TARGETS, openmp_targets_schema)

#define openmp_RECORD_KINDS                                                                        \
    RECORD_CONSTRUCT, RECORD_OPENMP_HOLDER, RECORD_OPENMP_THREAD, RECORD_TARGET,
