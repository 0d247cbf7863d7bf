/* Paths of source files, compared as text: the files may be on another machine. */
#ifndef MPIPROF_REPORT_ANNOTATE_PATHS_H
#define MPIPROF_REPORT_ANNOTATE_PATHS_H

#include "report/base/arena.h"

/* A copy without ".", "folder/.." or doubled slashes. NULL when out of memory. */
const char *path_tidied(const char *path, struct arena *arena);

/* How many trailing components two paths share. */
size_t path_common_end(const char *a, const char *b);

/* Whether `end` is the last components of `path`. */
bool path_ends_in(const char *path, const char *end);

#endif
