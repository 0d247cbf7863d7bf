#include "common/sources/heap/rows.h"

#define ROW struct heap_row
DEFINE_SCHEMA(heaps, RANK_KEY, REQUIRED(peak_bytes, SUM, UNIT(BYTES)),
              REQUIRED(live_bytes, SUM, UNIT(BYTES)), REQUIRED(sampled_bytes, SUM, UNIT(BYTES)),
              REQUIRED(exact_bytes, MAX, UNIT(BYTES)));
#undef ROW

#define ROW struct heap_frame_row
DEFINE_SCHEMA_WITH(heap_frames, SCHEMA_SHARED, REQUIRED(site, KEY), REQUIRED(depth, KEY),
                   PLACE_COLUMNS(module, offset, MIN));
#undef ROW

/* Merged spans become their intersection, which is true of every part. */
#define ROW struct heap_site_row
DEFINE_SCHEMA(heap_sites, REQUIRED(site, KEY), RANK_KEY, REQUIRED(peak_bytes, SUM, UNIT(BYTES)),
              REQUIRED(peak_from_step, MAX), REQUIRED(peak_until_step, MIN),
              REQUIRED(at_peak_bytes, SUM, UNIT(BYTES)), REQUIRED(live_bytes, SUM, UNIT(BYTES)),
              REQUIRED(allocated_bytes, SUM, UNIT(BYTES)),
              REQUIRED(sampled_bytes, SUM, UNIT(BYTES)), REQUIRED(blocks, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct static_data_row
DEFINE_SCHEMA_WITH(static_data, SCHEMA_SHARED, REQUIRED(module, KEY),
                   REQUIRED(bytes, MAX, UNIT(BYTES)));
#undef ROW

#define ROW struct variable_row
DEFINE_SCHEMA_WITH(variables, SCHEMA_SHARED, REQUIRED(module, KEY), REQUIRED(address, KEY),
                   REQUIRED(name, MAX), REQUIRED(bytes, MAX, UNIT(BYTES)));
#undef ROW
