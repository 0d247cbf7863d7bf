/* Gives each place in a profile its function, file and line, from files on this machine. */
#ifndef MPIPROF_REPORT_SYMBOLS_LOCATE_H
#define MPIPROF_REPORT_SYMBOLS_LOCATE_H

#include "common/profile/profile.h"

/* Adds a location row for each place that has none, with frame rows if it is in a stack, and leaves
 * the profile normalized. What the files do not show stays unknown; a module that cannot be used,
 * or a line that the compiler lost, gets a "symbols" source row. */
void symbols_locate(struct profile *profile);

#endif
