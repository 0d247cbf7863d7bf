/* Keeps a thread's constructs apart by named region, and passes a team's region to its workers. */
#ifndef MPIPROF_OMPPROF_MODEL_NAMED_H
#define MPIPROF_OMPPROF_MODEL_NAMED_H

#include "common/sources/regions/region.h"
#include "libompprof/model/team.h"

/* After a switch of named region: gives the thread that region's table of constructs. */
void named_swap_constructs(struct recorder *self);

/* On a thread that opens a team inside a named region, and on each worker that joins it. */
void named_offer(const struct recorder *self, struct team *team);
void named_serve(struct recorder *self, struct team *team);

#endif
