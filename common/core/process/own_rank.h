/* A rank's children inherit the variables by which the launcher tells it that it is one. */
#ifndef MPIPROF_CORE_PROCESS_OWN_RANK_H
#define MPIPROF_CORE_PROCESS_OWN_RANK_H

#include <stdbool.h>

/* Whether a process between this one and the launcher is being profiled. Changes errno. */
bool own_rank_is_inherited(void);

#endif
