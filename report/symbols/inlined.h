/* The chain of inlined calls at a place in a stack. */
#ifndef MPIPROF_REPORT_SYMBOLS_INLINED_H
#define MPIPROF_REPORT_SYMBOLS_INLINED_H

#include "report/symbols/names.h"
#include "report/symbols/queries.h"

/* Adds the frame rows of a location that has been answered. Returns false, and adds none, if no
 * function of the unit covers it. */
bool inlined_add_frames(struct profile *found, struct names *names, struct unit *unit,
                        const struct location_row *location, const struct mpi_site *site);

#endif
