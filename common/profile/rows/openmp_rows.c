#include "common/profile/rows/openmp_rows.h"

#define KIND_AND_PLACE REQUIRED(kind, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY)

#define ROW struct construct_row
DEFINE_SCHEMA(openmp_constructs, KIND_AND_PLACE, REQUIRED(rank, KEY), REQUIRED(thread, KEY),
              OPTIONAL(before_body, MAX), OPTIONAL(in_region, KEY), OPTIONAL(region_module, KEY),
              OPTIONAL(region_offset, KEY), OPTIONAL(before_init, KEY), REQUIRED(count, SUM),
              REQUIRED(time_ns, SUM), REQUIRED(work_ns, SUM), REQUIRED(wait_ns, SUM),
              OPTIONAL(closing_wait_ns, SUM), OPTIONAL(startup_ns, SUM), OPTIONAL(shutdown_ns, SUM),
              OPTIONAL(estimated, MAX));
#undef ROW

#define ROW struct region_row
DEFINE_SCHEMA(openmp_regions, KIND_AND_PLACE, REQUIRED(rank, KEY), REQUIRED(count, SUM),
              REQUIRED(elapsed_ns, SUM), OPTIONAL(least_threads, MIN), OPTIONAL(most_threads, MAX),
              REQUIRED(work_ns, SUM), REQUIRED(synchronisation_ns, SUM),
              REQUIRED(imbalance_ns, SUM), REQUIRED(limited_ns, SUM), REQUIRED(management_ns, SUM),
              REQUIRED(mpi_ns, SUM));
#undef ROW

#define ROW struct task_row
DEFINE_SCHEMA(openmp_tasks, KIND_AND_PLACE, REQUIRED(rank, KEY), REQUIRED(runs, SUM),
              OPTIONAL(least_run_ns, MIN), OPTIONAL(most_run_ns, MAX),
              REQUIRED(timed_creations, SUM), REQUIRED(creation_ns, SUM),
              REQUIRED(creation_estimated, MAX), REQUIRED(undeferred, SUM), REQUIRED(untied, SUM),
              REQUIRED(detached, SUM), REQUIRED(dependences, SUM));
#undef ROW

#define ROW struct holder_row
DEFINE_SCHEMA(openmp_holders, KIND_AND_PLACE, OPTIONAL(holder_module, KEY),
              OPTIONAL(holder_offset, KEY), REQUIRED(wait_ns, SUM));
#undef ROW

#define ROW struct openmp_thread_row
DEFINE_SCHEMA(openmp_threads, REQUIRED(rank, KEY), REQUIRED(thread, KEY),
              REQUIRED(synchronisation_ns, SUM), REQUIRED(imbalance_ns, SUM),
              REQUIRED(limited_ns, SUM), REQUIRED(in_regions_ns, SUM));
#undef ROW
