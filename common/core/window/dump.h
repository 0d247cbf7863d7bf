/* Writes a numbered report of this process so far, with no help from other ranks. */
#ifndef MPIPROF_CORE_WINDOW_DUMP_H
#define MPIPROF_CORE_WINDOW_DUMP_H

#include "common/core/output/destination.h"

/* A failure gets a message. */
void dump_write(const struct destination *destination, const struct process_record *process);

#endif
