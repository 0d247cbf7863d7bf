/* The copy of libgcov that is linked into each module built with --coverage. It exports no way to
 * write its counters, so the module's symbol table has to show one. */
#ifndef MPIPROF_SOURCES_COVERAGE_LIBGCOV_H
#define MPIPROF_SOURCES_COVERAGE_LIBGCOV_H

#include "common/sources/coverage/reading.h"

#include <link.h>

/* These are laid out as in libgcov.h of GCC 10 to 15. */

struct gcov_function {
    const struct gcov_unit *unit;
    uint32_t id_and_checksums[3];
    struct gcov_counters {
        uint32_t count;
        int64_t *values;
    } counters[]; /* one for each kind that the unit uses, of which arcs are the first */
};

struct gcov_unit {
    uint32_t version;
    uint32_t is_copied; /* our only write: libgcov's padding, which is 0 after each load */
    struct gcov_unit *next;
    uint32_t stamp, checksum;
    const char *path;
    /* A function for each kind of counter, or NULL if that is unused; then the number of the unit's
     * functions, and their array. The number of kinds depends on the version. */
    void *rest[12];
};

struct gcov_root {
    struct gcov_unit *units;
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

/* From "B22*", for GCC 12.2. */
static inline int gcov_major_version(uint32_t version)
{
    return ((int)(version >> 24) - 'A') * 10 + (int)(version >> 16 & 0xff) - '0';
}

/* False if the module has no libgcov, or none that can be used. */
bool libgcov_find(struct reading *reading, const struct dl_phdr_info *loaded,
                  struct libgcov *libgcov);

/* Writes the units' data files below the reading's folder. libgcov's own state stays as it is. */
bool libgcov_dump(struct reading *reading, const struct libgcov *libgcov, struct gcov_unit *units);

#endif
