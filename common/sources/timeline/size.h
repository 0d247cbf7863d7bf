/* Keeps the timeline of a large job small. */
#ifndef MPIPROF_SOURCES_TIMELINE_SIZE_H
#define MPIPROF_SOURCES_TIMELINE_SIZE_H

#include "common/profile/folding/outliers.h"

/* In rows. What names a thing takes as much room in a saved profile as several bins of it. */
enum { MOST_FINE_ROWS = 192 << 10, MOST_THREAD_ROWS = 48 << 10, MOST_ITEM_ROWS = 96 << 10 };
enum { ROWS_PER_NAME = 8 };

/* Makes the bins wider, and then moves the cheapest things to the rest, until the rows are that
 * few. No sum changes. Takes a normalized profile, and leaves it so. */
void timeline_bound(struct profile *profile);

/* Adds the extremes of the ranks that are about to be folded. */
void timeline_add_extremes(struct profile *profile, const struct listed_ranks *listed);

#endif
