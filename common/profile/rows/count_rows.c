#include "common/profile/rows/count_rows.h"

#define ROW struct call_arc_row
DEFINE_SCHEMA(call_arcs, OPTIONAL(module, KEY), OPTIONAL(offset, KEY), OPTIONAL(caller_module, KEY),
              OPTIONAL(caller_offset, KEY), REQUIRED(rank, KEY), REQUIRED(calls, SUM),
              REQUIRED(self_ns, SUM), REQUIRED(total_ns, SUM));
#undef ROW

#define ROW struct counted_line_row
DEFINE_SCHEMA(counted_lines, REQUIRED(file, KEY), REQUIRED(line, KEY), OPTIONAL(module, MIN));
#undef ROW

#define ROW struct line_count_row
DEFINE_SCHEMA(line_counts, REQUIRED(file, KEY), REQUIRED(line, KEY), REQUIRED(rank, KEY),
              OPTIONAL(count, SUM));
#undef ROW

#define ROW struct source_file_row
DEFINE_SCHEMA(source_files, REQUIRED(file, KEY), REQUIRED(module, KEY), OPTIONAL(checksum, MAX),
              OPTIONAL(newer, MAX));
#undef ROW
