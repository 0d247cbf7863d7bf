/* Line counts come from the compiler's own counters at the end of a run, and have no records. */
#include "common/profile/source_rows.h"

/* Without the rank's own counts, every line would read as never run. */
static void trim_selection(struct profile *part)
{
    if (part->sets[ROWS_LINE_COUNTS].count == 0)
        part->sets[ROWS_COUNTED_LINES].count = 0;
}

const struct source_rows coverage_rows = {.trim_selection = trim_selection};
