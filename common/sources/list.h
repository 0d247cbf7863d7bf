/* The one list of sources. Each has a folder here. */
#ifndef MPIPROF_SOURCES_LIST_H
#define MPIPROF_SOURCES_LIST_H

#include "common/sources/calls/kinds.h"
#include "common/sources/counters/kinds.h"
#include "common/sources/coverage/kinds.h"
#include "common/sources/heap/kinds.h"
#include "common/sources/io/kinds.h"
#include "common/sources/last_stacks/kinds.h"
#include "common/sources/mpi/kinds.h"
#include "common/sources/openmp/kinds.h"
#include "common/sources/python/kinds.h"
#include "common/sources/regions/kinds.h"
#include "common/sources/samples/kinds.h"
#include "common/sources/sleeps/kinds.h"
#include "common/sources/timeline/kinds.h"
#include "common/sources/trace/kinds.h"

/* Records are read in this order. */
#define SOURCES(SOURCE)                                                                            \
    SOURCE(mpi)                                                                                    \
    SOURCE(openmp)                                                                                 \
    SOURCE(samples)                                                                                \
    SOURCE(sleeps)                                                                                 \
    SOURCE(last_stacks)                                                                            \
    SOURCE(regions)                                                                                \
    SOURCE(counters)                                                                               \
    SOURCE(heap)                                                                                   \
    SOURCE(io)                                                                                     \
    SOURCE(python)                                                                                 \
    SOURCE(calls)                                                                                  \
    SOURCE(timeline)                                                                               \
    SOURCE(coverage)                                                                               \
    SOURCE(trace)

#define SOURCE_INDEX(name) name##_INDEX,
enum { SOURCES(SOURCE_INDEX) LISTED_SOURCE_COUNT };

#endif
