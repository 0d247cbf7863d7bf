/* gfortran gives no line to a call through an explicit interface whose arguments are all variables
 * and include an intent(out) scalar, as in `call MPI_Barrier(comm, error)`. This finds the line
 * again, from the line table and the source. */
#ifndef MPIPROF_REPORT_SYMBOLS_LOST_LINES_H
#define MPIPROF_REPORT_SYMBOLS_LOST_LINES_H

#include "report/symbols/units.h"

#include <time.h>

/* The line of the call to the MPI function at the place. That is the `recorded` one, unless it is
 * evidently another statement's. Then it is the right one in the same file, or 0 if in doubt. */
int true_line_of_call(struct code_place place, struct frame *frame, struct source_line recorded,
                      const char *function, struct timespec built);

#endif
