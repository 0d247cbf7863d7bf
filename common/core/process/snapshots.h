/* A process's part in keeping its job's counts on shared storage: the first rank on each host
 * starts a process that writes them (see cli/snapshots/writer.c), and all ranks keep that informed.
 * The ranks themselves never touch the shared file system for this.
 *
 * Call these inside surroundings_hold(). */
#ifndef MPIPROF_CORE_PROCESS_SNAPSHOTS_H
#define MPIPROF_CORE_PROCESS_SNAPSHOTS_H

#include "common/core/output/writer_pipe.h"

/* Call once the job's size is known, and inside control_lock(). Later calls do nothing. */
void snapshots_start(void);

/* The same for a program without MPI, of which a script may run thousands. It gets a writer only
 * from the first snapshots_poll() after a few seconds. */
void snapshots_start_later(void);
void snapshots_poll(void);

/* Returns whether a writer was told. */
bool snapshots_tell(enum writer_news news);

bool snapshots_are_taken(void);

/* As a process starts, since it may be the child of a fork. */
void snapshots_forget(void);

#endif
