#include "common/sources/regions/rows.h"

#define ROW struct named_region_row
DEFINE_SCHEMA_WITH(named_regions, SCHEMA_SHARED, REQUIRED(region, KEY, ROLE(REGION)),
                   OPTIONAL(parent, MIN), REQUIRED(name, MIN));
#undef ROW

#define ROW struct named_region_thread_row
DEFINE_SCHEMA(named_region_threads, REQUIRED(region, KEY, ROLE(REGION)),
              OPTIONAL(served, KEY, ROLE(REGION)), RANK_KEY, THREAD_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(useful_ns, SUM, UNIT(NS)),
              REQUIRED(mpi_ns, SUM, UNIT(NS)), REQUIRED(openmp_wait_ns, SUM, UNIT(NS)),
              REQUIRED(openmp_overhead_ns, SUM, UNIT(NS)), REQUIRED(before_init_ns, SUM, UNIT(NS)),
              REQUIRED(serial, MAX, UNIT(FLAG)), OPTIONAL(folded, SUM, ROLE(FOLDED)));
#undef ROW

#define ROW struct named_region_call_row
DEFINE_SCHEMA(named_region_calls, REQUIRED(region, KEY, ROLE(REGION)), REQUIRED(function, KEY),
              PLACE_KEY, RANK_KEY, THREAD_KEY, REQUIRED(calls, SUM, UNIT(COUNT)),
              REQUIRED(timed_calls, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
              REQUIRED(bytes_sent, SUM, UNIT(BYTES)), REQUIRED(bytes_received, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct named_region_construct_row
DEFINE_SCHEMA(named_region_constructs, REQUIRED(region, KEY, ROLE(REGION)),
              REQUIRED(construct, KEY), PLACE_KEY, RANK_KEY, THREAD_KEY,
              REQUIRED(count, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
              REQUIRED(wait_ns, SUM, UNIT(NS)), REQUIRED(estimated, MAX, UNIT(FLAG)));
#undef ROW

#define ROW struct named_region_sample_row
DEFINE_SCHEMA(named_region_samples, REQUIRED(region, KEY, ROLE(REGION)), OPTIONAL(stack, KEY),
              RANK_KEY, THREAD_KEY, REQUIRED(samples, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW
