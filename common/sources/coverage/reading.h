/* What the parts of the coverage plug-in share while they read a process's counters. */
#ifndef MPIPROF_SOURCES_COVERAGE_READING_H
#define MPIPROF_SOURCES_COVERAGE_READING_H

#include "common/profile/profile.h"

#include <limits.h>

struct reading {
    struct profile *counts;
    char problem[1024]; /* the first, as a source row's reason */

    /* Of the module that is being read. */
    const char *module;
    char folder[PATH_MAX]; /* private; its data files go below it, under their own full paths */
    const char *gcov;      /* once one that fits has been found */
    char gcov_of_version[32];
};

/* Keeps the first problem. Returns false. */
bool reading_fail(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* A copy of the environment with `assignment` first, and without the entries that start with
 * `dropped`. The caller frees the array. NULL when out of memory. */
char **environment_with(char *assignment, const char *dropped);

#endif
