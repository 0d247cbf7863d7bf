/* What the launcher and the batch system say about this process, before MPI can be asked. */
#ifndef MPIPROF_BASE_LAUNCHER_H
#define MPIPROF_BASE_LAUNCHER_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* True in rank 0, and in a process that no launcher started. */
bool launcher_is_first_process(void) CORE_SYMBOL(launcher_is_first_process);

/* NULL outside a batch job. */
const char *launcher_job_id(void) CORE_SYMBOL(launcher_job_id);

/* True under Open MPI's mpirun and MPICH's Hydra, which answer MPI_Publish_name themselves. */
bool launcher_has_name_service(void) CORE_SYMBOL(launcher_has_name_service);

#endif
