/* Divides each thread's exact time asleep among the places where the monitor saw it. */
#ifndef MPIPROF_SOURCES_SLEEPS_ESTIMATE_H
#define MPIPROF_SOURCES_SLEEPS_ESTIMATE_H

#include "common/profile/state/state_reader.h"

/* Adds the sleep rows. The thread state rows must be final. */
void sleeps_estimate(struct state_reader *reader);

#endif
