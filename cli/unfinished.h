/* Lets a prefix or a batch job's number stand for the profile of a job that has written none. */
#ifndef MPIPROF_CLI_UNFINISHED_H
#define MPIPROF_CLI_UNFINISHED_H

#include "cli/states/search.h"

#include <limits.h>

enum unfinished_outcome {
    UNFINISHED_NONE,    /* there is no such job, or the saved profile is newer or as good */
    UNFINISHED_SAVED,   /* it had died, and `path` now names the profile that was written of it */
    UNFINISHED_TAKEN,   /* `profile` now holds it so far */
    UNFINISHED_UNUSABLE /* and a message has said why */
};

/* The scan is from jobs_find_named(). `profile` holds what was saved at the prefix after that, as
 * the job may have got its report meanwhile; or it is empty. */
enum unfinished_outcome unfinished_take(const struct state_scan *scan, const char *name,
                                        struct profile *profile, char path[PATH_MAX]);

#endif
