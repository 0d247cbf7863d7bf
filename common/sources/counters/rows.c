#include "common/sources/counters/rows.h"

#define ROW struct counter_row
DEFINE_SCHEMA(counters, REQUIRED(scope, KEY), OPTIONAL(region, KEY, ROLE(REGION)), PLACE_KEY,
              RANK_KEY, OPTIONAL(thread, KEY, ROLE(THREAD)), REQUIRED(counter, KEY, ROLE(NAME)),
              OPTIONAL(count, SUM, UNIT(COUNT)), REQUIRED(scaled, MAX, UNIT(FLAG)));
#undef ROW
