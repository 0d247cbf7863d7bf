#include "common/profile/rows/counter_rows.h"

#define ROW struct counter_row
DEFINE_SCHEMA(counters, REQUIRED(scope, KEY), OPTIONAL(region, KEY), OPTIONAL(module, KEY),
              OPTIONAL(offset, KEY), REQUIRED(rank, KEY), OPTIONAL(thread, KEY),
              REQUIRED(counter, KEY), OPTIONAL(count, SUM), REQUIRED(scaled, MAX));
#undef ROW
