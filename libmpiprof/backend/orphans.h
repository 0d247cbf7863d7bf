/* Receives that the program freed before they completed. Only a status says how much arrives, so
 * the profiler keeps such a request, and frees it itself later. */
#ifndef MPIPROF_BACKEND_ORPHANS_H
#define MPIPROF_BACKEND_ORPHANS_H

/* Counts those that have completed by now, and frees them all. */
void orphans_release(void);

#endif
