/* The paths of nested names that a process has begun. Threads share them, and they never change. */
#ifndef MPIPROF_SOURCES_REGIONS_PATH_H
#define MPIPROF_SOURCES_REGIONS_PATH_H

#include "common/sources/regions/rows.h"

#include <stddef.h>

#define NAMED_REGION_SOURCE "regions"

/* As the program gave it, with no terminator. */
struct region_name {
    const char *text;
    size_t length;
};

struct named_path {
    uint64_t id;
    uint64_t name_hash;
    const char *name;
    const struct named_path *parent; /* NULL for an outermost one */
    uint32_t depth;                  /* from 1 */
    bool repeats;                    /* its name is also further out */
};

/* Drops the white space around the name, and what is too long to keep. Returns its hash. */
uint64_t region_name_tidy(struct region_name *name);

/* Where beginning a tidy name leads from `outer`, which may be NULL. A recursion leads back to a
 * path with the same names and that last name. NULL past a limit, which the report then states. */
const struct named_path *named_path_enter(const struct named_path *outer, struct region_name name,
                                          uint64_t name_hash);

/* The outermost part of the path that ends in this name, or NULL. */
const struct named_path *named_path_find(const struct named_path *path, uint64_t name_hash);

#endif
