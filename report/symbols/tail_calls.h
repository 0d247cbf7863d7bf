/* A function that ends in an MPI call may jump to it, which leaves only its caller's address on the
 * stack. The compiler's description of the calls leads from there to the jump. */
#ifndef MPIPROF_REPORT_SYMBOLS_TAIL_CALLS_H
#define MPIPROF_REPORT_SYMBOLS_TAIL_CALLS_H

#include "report/symbols/units.h"

/* Whether the call at the place is described as one to something else than the MPI function. */
bool calls_a_helper(struct code_place place, const char *function);

/* The only jump to the MPI function that the call at the place can lead to. No place if there are
 * several, or if any jump on the way cannot be followed. */
struct code_place tail_call_behind(struct units *units, struct code_place place,
                                   const char *function);

#endif
