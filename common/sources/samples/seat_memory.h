/* Memory for seats and their handlers' stacks. It is mapped for many seats at once, since a mapping
 * for each would halve the number of threads that the program can start. */
#ifndef MPIPROF_SOURCES_SAMPLES_SEAT_MEMORY_H
#define MPIPROF_SOURCES_SAMPLES_SEAT_MEMORY_H

#include "common/sources/samples/seat.h"

/* A seat that is zeroed but for its workspace, and is never freed. NULL when out of memory. The
 * caller guards these two. */
struct seat *seat_memory_take(void);

/* In the child of a fork. */
void seat_memory_forget(void);

#endif
