#include "common/profile/rows/fold_rows.h"

#define ROW struct folded_row
DEFINE_SCHEMA(folded, OPTIONAL(host, KEY), OPTIONAL(program, KEY), REQUIRED(first_rank, MIN),
              REQUIRED(ranks, SUM), OPTIONAL(peak_rss_bytes, SUM));
#undef ROW

#define ROW struct extreme_row
DEFINE_SCHEMA(extremes, REQUIRED(table, KEY), REQUIRED(column, KEY), REQUIRED(by_place, KEY),
              OPTIONAL(name, KEY), OPTIONAL(line, KEY), OPTIONAL(file, KEY),
              OPTIONAL(function, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              REQUIRED(ranks, SUM), REQUIRED(min, MIN), REQUIRED(min_rank, WITNESS),
              REQUIRED(max, MAX), REQUIRED(max_rank, WITNESS));
#undef ROW
