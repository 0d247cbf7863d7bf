/* The events of devices: target constructs, kernels, and operations on data. */
#ifndef MPIPROF_OMPPROF_OMPT_DEVICES_H
#define MPIPROF_OMPPROF_OMPT_DEVICES_H

#include <omp-tools.h>

/* Asks for the events that have a begin and an end (EMI), or else for those of OpenMP 5.0. */
void devices_start(ompt_set_callback_t set_callback);

#endif
