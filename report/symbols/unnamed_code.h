/* Gives code that has no symbol the name of the function that it ran under. */
#ifndef MPIPROF_REPORT_SYMBOLS_UNNAMED_CODE_H
#define MPIPROF_REPORT_SYMBOLS_UNNAMED_CODE_H

#include "common/profile/profile.h"

/* Sets `under` in the location rows of a normalized profile, from the stack with most time. */
void unnamed_code_add_callers(struct profile *profile);

#endif
