/* The kinds of row that a profile has: those of every job, then each source's. */
#ifndef MPIPROF_PROFILE_KINDS_H
#define MPIPROF_PROFILE_KINDS_H

#include "common/sources/list.h"

#define job_ROW_KINDS(KIND)                                                                        \
    KIND(ROWS_JOB, job_schema)                                                                     \
    KIND(ROWS_SOURCES, sources_schema)                                                             \
    KIND(ROWS_RANKS, ranks_schema)                                                                 \
    KIND(ROWS_THREADS, threads_schema)                                                             \
    KIND(ROWS_THREAD_STATES, thread_states_schema)                                                 \
    KIND(ROWS_CPU_WAITS, cpu_waits_schema)                                                         \
    KIND(ROWS_STARTUP_STATES, startup_states_schema)                                               \
    KIND(ROWS_MODULES, modules_schema)                                                             \
    KIND(ROWS_LOCATIONS, locations_schema)                                                         \
    KIND(ROWS_FRAMES, frames_schema)                                                               \
    KIND(ROWS_SOURCE_FILES, source_files_schema)                                                   \
    KIND(ROWS_FOLDED, folded_schema)                                                               \
    KIND(ROWS_EXTREMES, extremes_schema)

#define ROW_KIND(kind, schema) kind,
#define ROW_KINDS_OF(source) source##_ROW_KINDS(ROW_KIND)

enum row_kind { ROW_KINDS_OF(job) SOURCES(ROW_KINDS_OF) ROW_KIND_COUNT };

#endif
