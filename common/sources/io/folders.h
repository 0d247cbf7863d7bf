/* Bounds the rows of files. The costliest keep their names, and the others are added up by folder,
 * so that totals stay exact. */
#ifndef MPIPROF_SOURCES_IO_FOLDERS_H
#define MPIPROF_SOURCES_IO_FOLDERS_H

#include "common/profile/profile.h"

/* Each leaves about twice as many rows at most. */
enum { IO_NAMES_PER_RANK = 32, IO_NAMES_PER_JOB = 4096 };

/* Takes one rank's normalized ROWS_IO_FILES, adds the totals, and then bounds the former. */
void io_total_files(struct profile *profile, int64_t rank);

/* For a normalized part of a job, on its way up the merge. */
void io_bound_files(struct profile *profile);

#endif
