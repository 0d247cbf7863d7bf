/* Makes the rows of the items, and of the bytes that those have moved. */
#ifndef MPIPROF_SOURCES_TIMELINE_ITEM_ROWS_H
#define MPIPROF_SOURCES_TIMELINE_ITEM_ROWS_H

#include "common/sources/timeline/copy.h"

/* First adds to the bins what the process had not scanned. `profiled` is by fine bin. */
void item_rows_add(struct bins_copy *copy, const uint64_t profiled[MOST_BINS]);

#endif
