/* Hardware and software counters, for each thread, named region and OpenMP region. */
#ifndef MPIPROF_SOURCES_COUNTERS_COUNTERS_H
#define MPIPROF_SOURCES_COUNTERS_COUNTERS_H

#include "common/profile/records.h"

extern bool counters_are_on CORE_SYMBOL(counters_are_on);

/* For the OpenMP tool, on each thread of a team. These keep errno. */
void counters_begin_body(struct place region, bool opened_here) CORE_SYMBOL(counters_begin_body);

/* At the closing barrier, and again after a task that ran there. */
void counters_end_work(void) CORE_SYMBOL(counters_end_work);

/* On the thread that opened the region. */
void counters_close_region(void) CORE_SYMBOL(counters_close_region);

#endif
