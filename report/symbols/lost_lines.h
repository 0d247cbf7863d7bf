/* gfortran gives no line to a call through an explicit interface whose arguments are all variables
 * and include an intent(out) scalar, as in `call MPI_Barrier(comm, error)`. This finds the line
 * again, from the line table and the source. */
#ifndef MPIPROF_REPORT_SYMBOLS_LOST_LINES_H
#define MPIPROF_REPORT_SYMBOLS_LOST_LINES_H

#include "report/symbols/units.h"

#include <time.h>

/* The line, in the same file, of the call to the MPI function at the place: the carried one unless
 * that is evidently another statement's, and 0 if the right one is then not certain. */
int true_line_of_call(struct code_place place, struct frame *frame, struct source_line carried,
                      const char *function, struct timespec built);

#endif
