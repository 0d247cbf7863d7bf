#include "common/profile/rows/heap_rows.h"

#define ROW struct heap_row
DEFINE_SCHEMA(heaps, REQUIRED(rank, KEY), REQUIRED(peak_bytes, SUM), REQUIRED(live_bytes, SUM),
              REQUIRED(sampled_bytes, SUM), REQUIRED(exact_bytes, MAX));
#undef ROW

#define ROW struct heap_frame_row
DEFINE_SCHEMA(heap_frames, REQUIRED(site, KEY), REQUIRED(depth, KEY), OPTIONAL(module, MIN),
              OPTIONAL(offset, MIN));
#undef ROW

/* Merged spans become their intersection, which is true of every part. */
#define ROW struct heap_site_row
DEFINE_SCHEMA(heap_sites, REQUIRED(site, KEY), REQUIRED(rank, KEY), REQUIRED(peak_bytes, SUM),
              REQUIRED(peak_from_step, MAX), REQUIRED(peak_until_step, MIN),
              REQUIRED(at_peak_bytes, SUM), REQUIRED(live_bytes, SUM),
              REQUIRED(allocated_bytes, SUM), REQUIRED(sampled_bytes, SUM), REQUIRED(blocks, SUM));
#undef ROW

#define ROW struct static_data_row
DEFINE_SCHEMA(static_data, REQUIRED(module, KEY), REQUIRED(bytes, MAX));
#undef ROW

#define ROW struct variable_row
DEFINE_SCHEMA(variables, REQUIRED(module, KEY), REQUIRED(address, KEY), REQUIRED(name, MAX),
              REQUIRED(bytes, MAX));
#undef ROW
