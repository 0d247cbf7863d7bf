/* A tentative name is measured like any other, under an id of its own, and judged when the records
 * are read. One that was confirmed gets the id that every rank gives that name. Any other was no
 * name, and all that lies in it goes to the region around it. */
#ifndef MPIPROF_SOURCES_REGIONS_TENTATIVE_H
#define MPIPROF_SOURCES_REGIONS_TENTATIVE_H

#include "common/profile/state/state_reader.h"

/* After all rows have been read. */
void tentative_regions_settle(struct state_reader *reader);

#endif
