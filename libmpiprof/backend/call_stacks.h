/* Divides a site's calls and time among the stacks that they came by. */
#ifndef MPIPROF_BACKEND_CALL_STACKS_H
#define MPIPROF_BACKEND_CALL_STACKS_H

#include "libmpiprof/backend/call.h"

/* After a timed call, if stacks are taken. It also stands for the untimed calls before it. */
void call_stacks_add(const struct call *call);

#endif
