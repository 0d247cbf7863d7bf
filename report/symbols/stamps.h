/* Notes how a job's source files read when it ended, so that a later change can be told. */
#ifndef MPIPROF_REPORT_SYMBOLS_STAMPS_H
#define MPIPROF_REPORT_SYMBOLS_STAMPS_H

#include "common/profile/profile.h"
#include "common/profile/rows/job_rows.h"

/* Adds a source file row for each file and module that a located profile has lines of, and leaves
 * it normalized. */
void stamps_add(struct profile *profile);

/* Returns NULL if the module's file is still the build that ran, or else a predicate:
 * "is missing". */
const char *stamps_check_module(const struct profile *profile, const struct module_row *module);

#endif
