/* The copy of libgcov that is linked into each module built with --coverage. It exports no way to
 * write its counters, so the module's symbol table has to show one. */
#ifndef MPIPROF_SOURCES_COVERAGE_LIBGCOV_H
#define MPIPROF_SOURCES_COVERAGE_LIBGCOV_H

#include "common/sources/coverage/reading.h"

#include <link.h>

/* As in libgcov since GCC 5. */
struct gcov_root {
    void *units;
    unsigned dumped : 1;
    unsigned run_counted : 1;
    struct gcov_root *next, *previous;
};

struct libgcov {
    const struct gcov_root *root;
    void (*dump)(struct gcov_root *root);
    const char *path;
    char module[PATH_MAX]; /* as rows name it */
};

/* False if the module has no counters, or none that can be read. */
bool libgcov_find(struct reading *reading, const struct dl_phdr_info *loaded,
                  struct libgcov *libgcov);

/* Writes new data files below the reading's folder. libgcov's own state stays as it is. */
bool libgcov_dump(struct reading *reading, const struct libgcov *libgcov);

#endif
