#include "common/profile/rows/fold_rows.h"

#define ROW struct folded_row
DEFINE_SCHEMA(folded, OPTIONAL(host, KEY), OPTIONAL(program, KEY), REQUIRED(first_rank, MIN),
              REQUIRED(ranks, SUM, UNIT(COUNT)), OPTIONAL(peak_rss_bytes, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct extreme_row
DEFINE_SCHEMA(extremes, REQUIRED(table, KEY), REQUIRED(column, KEY),
              REQUIRED(by_place, KEY, UNIT(FLAG)), OPTIONAL(name, KEY), OPTIONAL(line, KEY),
              OPTIONAL(file, KEY), OPTIONAL(function, KEY), PLACE_KEY,
              REQUIRED(ranks, SUM, UNIT(COUNT)), REQUIRED(min, MIN, UNIT(NS)),
              REQUIRED(min_rank, WITH_PREVIOUS), REQUIRED(max, MAX, UNIT(NS)),
              REQUIRED(max_rank, WITH_PREVIOUS));
#undef ROW
