/* Checksums of a job's source files as it ends, by which a later change to them is detected. */
#ifndef MPIPROF_REPORT_SYMBOLS_CHECKSUMS_H
#define MPIPROF_REPORT_SYMBOLS_CHECKSUMS_H

#include "common/profile/profile.h"
#include "common/profile/rows/job_rows.h"

/* Adds a source file row for each file and module that a located profile has lines of, and leaves
 * it normalized. */
void checksums_add(struct profile *profile);

/* Returns NULL if the module's file is still the build that ran, or else words that follow its
 * path in a sentence: "is missing". */
const char *checksums_check_module(const struct profile *profile, const struct module_row *module);

#endif
