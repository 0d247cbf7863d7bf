/* The one list of sources. Each has a folder here. */
#ifndef MPIPROF_SOURCES_LIST_H
#define MPIPROF_SOURCES_LIST_H

#define SOURCES(SOURCE)                                                                            \
    SOURCE(mpi)                                                                                    \
    SOURCE(openmp)                                                                                 \
    SOURCE(samples)                                                                                \
    SOURCE(regions)                                                                                \
    SOURCE(counters)                                                                               \
    SOURCE(heap)                                                                                   \
    SOURCE(calls)                                                                                  \
    SOURCE(coverage)

#endif
