/* Doubles the width of a series' bins in place, such that a kill at any moment loses nothing. */
#ifndef MPIPROF_SOURCES_TIMELINE_SERIES_H
#define MPIPROF_SOURCES_TIMELINE_SERIES_H

#include "common/sources/timeline/records.h"

static inline size_t series_length(uint64_t subject)
{
    return subject < SERIES_THREADS ? MOST_BINS : MOST_COARSE_BINS;
}

/* With any that was cut short. */
uint64_t series_doublings(const struct series *series);

/* Empties it. */
void series_start(struct series *series, uint64_t subject, uint64_t doublings);

/* Finishes a doubling that was cut short, and goes on until there have been that many. */
void series_widen(struct series *series, uint64_t doublings);

#endif
