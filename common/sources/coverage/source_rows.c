/* Line counts come from the compiler's own counters at the end of a run, and have no records. */
#include "common/profile/source_rows.h"
#include "common/sources/coverage/rows.h"

#define ROW struct counted_line_row
DEFINE_SCHEMA_WITH(counted_lines, SCHEMA_SHARED, REQUIRED(file, KEY), REQUIRED(line, KEY),
                   OPTIONAL(module, MIN));
#undef ROW

#define ROW struct line_count_row
DEFINE_SCHEMA(line_counts, REQUIRED(file, KEY), REQUIRED(line, KEY), RANK_KEY,
              OPTIONAL(count, SUM, UNIT(COUNT)));
#undef ROW

/* Without the rank's own counts, every line would read as never run. */
static void trim_selection(struct profile *part)
{
    if (part->sets[ROWS_LINE_COUNTS].count == 0)
        part->sets[ROWS_COUNTED_LINES].count = 0;
}

const struct source_rows coverage_rows = {.trim_selection = trim_selection};
