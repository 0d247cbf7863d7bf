#include "common/sources/openmp/rows.h"

#define KIND_AND_PLACE REQUIRED(kind, KEY, ROLE(NAME)), PLACE_KEY

#define ROW struct construct_row
DEFINE_SCHEMA(openmp_constructs, KIND_AND_PLACE, RANK_KEY, THREAD_KEY,
              OPTIONAL(before_body, MAX, UNIT(FLAG)), OPTIONAL(in_region, KEY, UNIT(FLAG)),
              PLACE_COLUMNS(region_module, region_offset, KEY),
              OPTIONAL(before_init, KEY, UNIT(FLAG)), REQUIRED(count, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), REQUIRED(work_ns, SUM, UNIT(NS)),
              REQUIRED(wait_ns, SUM, UNIT(NS)), OPTIONAL(closing_wait_ns, SUM, UNIT(NS)),
              OPTIONAL(startup_ns, SUM, UNIT(NS)), OPTIONAL(shutdown_ns, SUM, UNIT(NS)),
              OPTIONAL(estimated, MAX, UNIT(FLAG)), REGION_KEY);
#undef ROW

#define ROW struct region_row
DEFINE_SCHEMA(openmp_regions, KIND_AND_PLACE, RANK_KEY, REQUIRED(count, SUM, UNIT(COUNT)),
              REQUIRED(elapsed_ns, SUM, UNIT(NS)), OPTIONAL(least_threads, MIN, UNIT(COUNT)),
              OPTIONAL(most_threads, MAX, UNIT(COUNT)), REQUIRED(work_ns, SUM, UNIT(NS)),
              REQUIRED(synchronisation_ns, SUM, UNIT(NS)), REQUIRED(imbalance_ns, SUM, UNIT(NS)),
              REQUIRED(limited_ns, SUM, UNIT(NS)), REQUIRED(management_ns, SUM, UNIT(NS)),
              REQUIRED(mpi_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct task_row
DEFINE_SCHEMA(openmp_tasks, KIND_AND_PLACE, RANK_KEY, REQUIRED(runs, SUM, UNIT(COUNT)),
              OPTIONAL(least_run_ns, MIN, UNIT(NS)), OPTIONAL(most_run_ns, MAX, UNIT(NS)),
              REQUIRED(timed_creations, SUM, UNIT(COUNT)), REQUIRED(creation_ns, SUM, UNIT(NS)),
              REQUIRED(creation_estimated, MAX, UNIT(FLAG)), REQUIRED(undeferred, SUM, UNIT(COUNT)),
              REQUIRED(untied, SUM, UNIT(COUNT)), REQUIRED(detached, SUM, UNIT(COUNT)),
              REQUIRED(dependences, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct holder_row
DEFINE_SCHEMA(openmp_holders, KIND_AND_PLACE, PLACE_COLUMNS(holder_module, holder_offset, KEY),
              REQUIRED(wait_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct openmp_thread_row
DEFINE_SCHEMA(openmp_threads, RANK_KEY, THREAD_KEY, REQUIRED(synchronisation_ns, SUM, UNIT(NS)),
              REQUIRED(imbalance_ns, SUM, UNIT(NS)), REQUIRED(limited_ns, SUM, UNIT(NS)),
              REQUIRED(in_regions_ns, SUM, UNIT(NS)));
#undef ROW
