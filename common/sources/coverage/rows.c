#include "common/sources/coverage/rows.h"

#define ROW struct counted_line_row
DEFINE_SCHEMA_WITH(counted_lines, SCHEMA_SHARED, REQUIRED(file, KEY), REQUIRED(line, KEY),
                   OPTIONAL(module, MIN));
#undef ROW

#define ROW struct line_count_row
DEFINE_SCHEMA(line_counts, REQUIRED(file, KEY), REQUIRED(line, KEY), RANK_KEY,
              OPTIONAL(count, SUM, UNIT(COUNT)));
#undef ROW
