/* A small file beside the coming report, which says how to get it if the job dies. A process that
 * is killed can print nothing, and this is where its user will look. */
#ifndef MPIPROF_CORE_OUTPUT_NOTICE_H
#define MPIPROF_CORE_OUTPUT_NOTICE_H

#include "common/core/output/destination.h"

#define NOTICE_ENDING ".unfinished"

/* Writes PREFIX.PID.unfinished, if it can. */
void notice_post(const struct destination *destination, const char *state_folder,
                 bool has_snapshots);

/* Removes it, but no other file of that name. */
void notice_withdraw(const struct destination *destination) CORE_SYMBOL(notice_withdraw);

#endif
