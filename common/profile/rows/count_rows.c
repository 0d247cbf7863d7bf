#include "common/profile/rows/count_rows.h"

#define ROW struct call_arc_row
DEFINE_SCHEMA(call_arcs, PLACE_KEY, PLACE_COLUMNS(caller_module, caller_offset, KEY), RANK_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(self_ns, SUM, UNIT(NS)),
              REQUIRED(total_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct counted_line_row
DEFINE_SCHEMA_WITH(counted_lines, SCHEMA_SHARED, REQUIRED(file, KEY), REQUIRED(line, KEY),
                   OPTIONAL(module, MIN));
#undef ROW

#define ROW struct line_count_row
DEFINE_SCHEMA(line_counts, REQUIRED(file, KEY), REQUIRED(line, KEY), RANK_KEY,
              OPTIONAL(count, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct source_file_row
DEFINE_SCHEMA_WITH(source_files, SCHEMA_SHARED, REQUIRED(file, KEY), REQUIRED(module, KEY),
                   OPTIONAL(checksum, MAX), OPTIONAL(newer, MAX, UNIT(FLAG)));
#undef ROW
