#include "common/sources/regions/rows.h"

#define ROW struct named_region_row
DEFINE_SCHEMA_WITH(named_regions, SCHEMA_SHARED, REQUIRED(region, KEY, ROLE(REGION)),
                   OPTIONAL(parent, MIN), REQUIRED(name, MIN));
#undef ROW

#define ROW struct named_region_thread_row
DEFINE_SCHEMA(named_region_threads, REQUIRED(region, KEY, ROLE(REGION)),
              OPTIONAL(served, KEY, ROLE(REGION)), RANK_KEY, THREAD_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(before_init_ns, SUM, UNIT(NS)),
              REQUIRED(serial, MAX, UNIT(FLAG)), OPTIONAL(folded, SUM, ROLE(FOLDED)));
#undef ROW
