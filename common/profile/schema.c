#include "common/profile/schema.h"

#include "common/profile/rows/count_rows.h"
#include "common/profile/rows/counter_rows.h"
#include "common/profile/rows/fold_rows.h"
#include "common/profile/rows/heap_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/rows/mpi_rows.h"
#include "common/profile/rows/named_region_rows.h"
#include "common/profile/rows/openmp_rows.h"
#include "common/profile/rows/sample_rows.h"
#include "common/profile/rows/unfinished_rows.h"

const struct schema *schema_of(enum row_kind kind)
{
    static const struct schema *const schemas[ROW_KIND_COUNT] = {
        [ROWS_JOB] = &job_schema,
        [ROWS_SOURCES] = &sources_schema,
        [ROWS_RANKS] = &ranks_schema,
        [ROWS_THREADS] = &threads_schema,
        [ROWS_MODULES] = &modules_schema,
        [ROWS_LOCATIONS] = &locations_schema,
        [ROWS_MPI_CALLS] = &mpi_calls_schema,
        [ROWS_MPI_SIZES] = &mpi_sizes_schema,
        [ROWS_MPI_WAITS] = &mpi_waits_schema,
        [ROWS_MPI_PAIRS] = &mpi_pairs_schema,
        [ROWS_MPI_COMMUNICATORS] = &mpi_communicators_schema,
        [ROWS_MPI_FILES] = &mpi_files_schema,
        [ROWS_LAST_CALLS] = &last_calls_schema,
        [ROWS_AWAITED] = &awaited_schema,
        [ROWS_MEMBERSHIPS] = &memberships_schema,
        [ROWS_CONSTRUCTS] = &openmp_constructs_schema,
        [ROWS_OPENMP_REGIONS] = &openmp_regions_schema,
        [ROWS_OPENMP_TASKS] = &openmp_tasks_schema,
        [ROWS_OPENMP_HOLDERS] = &openmp_holders_schema,
        [ROWS_OPENMP_THREADS] = &openmp_threads_schema,
        [ROWS_SAMPLING] = &sampling_schema,
        [ROWS_STACKS] = &stacks_schema,
        [ROWS_SAMPLES] = &samples_schema,
        [ROWS_MPI_CALLERS] = &mpi_callers_schema,
        [ROWS_FRAMES] = &frames_schema,
        [ROWS_NAMED_REGIONS] = &named_regions_schema,
        [ROWS_NAMED_REGION_THREADS] = &named_region_threads_schema,
        [ROWS_NAMED_REGION_CALLS] = &named_region_calls_schema,
        [ROWS_NAMED_REGION_CONSTRUCTS] = &named_region_constructs_schema,
        [ROWS_NAMED_REGION_SAMPLES] = &named_region_samples_schema,
        [ROWS_FOLDED] = &folded_schema,
        [ROWS_EXTREMES] = &extremes_schema,
        [ROWS_HEAPS] = &heaps_schema,
        [ROWS_HEAP_FRAMES] = &heap_frames_schema,
        [ROWS_HEAP_SITES] = &heap_sites_schema,
        [ROWS_STATIC_DATA] = &static_data_schema,
        [ROWS_VARIABLES] = &variables_schema,
        [ROWS_COUNTERS] = &counters_schema,
        [ROWS_CALL_ARCS] = &call_arcs_schema,
        [ROWS_COUNTED_LINES] = &counted_lines_schema,
        [ROWS_LINE_COUNTS] = &line_counts_schema,
        [ROWS_SOURCE_FILES] = &source_files_schema,
    };
    return schemas[kind];
}
