/* What a program can ask of the calling thread's regions of one name, and those within them. */
#ifndef MPIPROF_SOURCES_REGIONS_TOTALS_H
#define MPIPROF_SOURCES_REGIONS_TOTALS_H

#include "common/sources/regions/path.h"

int64_t named_region_ns(struct region_name name) CORE_SYMBOL(named_region_ns);
int64_t named_region_calls(struct region_name name) CORE_SYMBOL(named_region_calls);

/* -1 if the counter is not counted. */
int64_t named_region_count(struct region_name name, const char *counter)
    CORE_SYMBOL(named_region_count);

#endif
