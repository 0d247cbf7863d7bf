#include "common/profile/rows/named_region_rows.h"

#define ROW struct named_region_row
DEFINE_SCHEMA(named_regions, REQUIRED(region, KEY), OPTIONAL(parent, MIN), REQUIRED(name, MIN));
#undef ROW

#define ROW struct named_region_thread_row
DEFINE_SCHEMA(named_region_threads, REQUIRED(region, KEY), OPTIONAL(served, KEY),
              REQUIRED(rank, KEY), REQUIRED(thread, KEY), REQUIRED(calls, SUM),
              REQUIRED(useful_ns, SUM), REQUIRED(mpi_ns, SUM), REQUIRED(openmp_wait_ns, SUM),
              REQUIRED(openmp_overhead_ns, SUM), REQUIRED(before_init_ns, SUM),
              REQUIRED(serial, MAX), OPTIONAL(folded, SUM));
#undef ROW

#define ROW struct named_region_call_row
DEFINE_SCHEMA(named_region_calls, REQUIRED(region, KEY), REQUIRED(function, KEY),
              OPTIONAL(module, KEY), OPTIONAL(offset, KEY), REQUIRED(rank, KEY),
              REQUIRED(thread, KEY), REQUIRED(calls, SUM), REQUIRED(timed_calls, SUM),
              REQUIRED(time_ns, SUM), REQUIRED(bytes_sent, SUM), REQUIRED(bytes_received, SUM));
#undef ROW

#define ROW struct named_region_construct_row
DEFINE_SCHEMA(named_region_constructs, REQUIRED(region, KEY), REQUIRED(construct, KEY),
              OPTIONAL(module, KEY), OPTIONAL(offset, KEY), REQUIRED(rank, KEY),
              REQUIRED(thread, KEY), REQUIRED(count, SUM), REQUIRED(time_ns, SUM),
              REQUIRED(wait_ns, SUM), REQUIRED(estimated, MAX));
#undef ROW

#define ROW struct named_region_sample_row
DEFINE_SCHEMA(named_region_samples, REQUIRED(region, KEY), OPTIONAL(stack, KEY),
              REQUIRED(rank, KEY), REQUIRED(thread, KEY), REQUIRED(samples, SUM),
              REQUIRED(time_ns, SUM));
#undef ROW
