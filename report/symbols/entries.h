/* A library's function leaves no frame if it ends in a jump, as fftw_execute does, or if the loader
 * picks a version of it, as of sin. The call instruction still says which it was. */
#ifndef MPIPROF_REPORT_SYMBOLS_ENTRIES_H
#define MPIPROF_REPORT_SYMBOLS_ENTRIES_H

#include "common/profile/profile.h"

/* Puts such functions into the stacks, before places are looked up. */
void entries_restore(struct profile *profile);

#endif
