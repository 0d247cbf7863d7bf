/* The numbers under which a process's threads are shown. Threads are recorded in the order in which
 * they come, which for a team's workers is chance. They are shown as the program knows them: the
 * first thread, then the workers by their OpenMP thread numbers, then all others. */
#ifndef MPIPROF_SOURCES_OPENMP_THREAD_NUMBERS_H
#define MPIPROF_SOURCES_OPENMP_THREAD_NUMBERS_H

#include "common/profile/state/state_reader.h"

/* Leaves the threads as they were recorded when out of memory. */
void number_threads_by_team(struct state_reader *reader);

#endif
