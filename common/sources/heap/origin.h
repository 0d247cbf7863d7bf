/* Finds the code on whose behalf the calling thread allocates: see struct heap_frame_row. */
#ifndef MPIPROF_SOURCES_HEAP_ORIGIN_H
#define MPIPROF_SOURCES_HEAP_ORIGIN_H

#include "common/core/unwind/registers.h"
#include "common/sources/heap/rows.h"

struct heap_origin {
    size_t frame_count;
    struct place frames[MOST_HEAP_FRAMES];
};

/* Only under a function of libmpiprof-heap.so. False if the block is the profiler's own. Changes
 * errno. */
bool origin_find(const struct registers *registers, struct heap_origin *origin);

/* In the child of a fork that starts afresh. */
void origins_forget(void);

#endif
