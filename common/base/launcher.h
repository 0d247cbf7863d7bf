/* What the launcher and the batch system say about this process, before MPI can be asked. */
#ifndef MPIPROF_BASE_LAUNCHER_H
#define MPIPROF_BASE_LAUNCHER_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether a program's name or path is that of a known launcher. */
bool launcher_is_called(const char *program) CORE_SYMBOL(launcher_is_called);

/* Whether it is one of those through which a launcher starts its ranks. */
bool launcher_has_helper_called(const char *program);

/* True in rank 0, and in a process that no launcher started. */
bool launcher_is_first_process(void) CORE_SYMBOL(launcher_is_first_process);

/* False in a batch script and in the shell of `srun --pty`, which are not ranks. */
bool launcher_started_this_process(void) CORE_SYMBOL(launcher_started_this_process);

/* Sets both, or returns false if the launcher does not give both. */
bool launcher_rank(int *rank, int *ranks) CORE_SYMBOL(launcher_rank);

/* True only if the launcher says that all ranks are on this host. */
bool launcher_has_one_host(void) CORE_SYMBOL(launcher_has_one_host);

/* A name that the ranks of one MPI job share on all hosts, and that jobs running at the same time
 * do not; "" under an unknown launcher. */
void launcher_name_job(char *name, size_t size) CORE_SYMBOL(launcher_name_job);

/* NULL outside a batch job. */
const char *launcher_job_id(void) CORE_SYMBOL(launcher_job_id);

/* The same in a buffer, but one name for all the tasks of a job array; "" outside a batch job. */
void launcher_name_batch(char *name, size_t size) CORE_SYMBOL(launcher_name_batch);

#endif
