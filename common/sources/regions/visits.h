/* The program's calls that begin, end and ask about its named regions. They keep errno. */
#ifndef MPIPROF_SOURCES_REGIONS_VISITS_H
#define MPIPROF_SOURCES_REGIONS_VISITS_H

#include "common/sources/regions/path.h"

void named_region_begin(struct region_name name) CORE_SYMBOL(named_region_begin);

/* An end that does not match gets a warning. If its name is open further out, it ends the regions
 * in between as well; otherwise it does nothing. */
void named_region_end(struct region_name name) CORE_SYMBOL(named_region_end);

/* Of the calling thread's regions of one name, and those within them. */
int64_t named_region_ns(struct region_name name) CORE_SYMBOL(named_region_ns);
int64_t named_region_calls(struct region_name name) CORE_SYMBOL(named_region_calls);

/* -1 if the counter is not counted. */
int64_t named_region_count(struct region_name name, const char *counter)
    CORE_SYMBOL(named_region_count);

#endif
