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

enum name_origin { NAME_FROM_API, NAME_FROM_LABEL, NAME_TENTATIVE };

struct tidy_name {
    struct region_name name;
    uint64_t hash;
    enum name_origin origin;
};

struct named_path {
    uint64_t id;
    uint64_t name_hash;
    struct named_path_record *record;
    const struct named_path *parent; /* NULL for an outermost one */
    uint32_t depth;                  /* from 1 */
    bool repeats;                    /* its name is also further out */
};

/* Drops the white space around the name, and what is too long to keep. Returns its hash. */
uint64_t region_name_tidy(struct region_name *name);

/* Where beginning a tidy name leads from `outer`, which may be NULL. A recursion leads back to a
 * path with the same names and that last name. NULL past a limit, which the report then states. */
const struct named_path *named_path_enter(const struct named_path *outer,
                                          const struct tidy_name *name);

/* Whether so many paths are in use that labels should share them. */
bool named_paths_are_crowded(void);

static inline bool named_path_is_tentative(const struct named_path *path)
{
    return __atomic_load_n(&path->record->certainty, __ATOMIC_RELAXED) == PATH_TENTATIVE;
}

/* Confirms all paths that end in this tentative name, and any later ones. */
void named_paths_confirm(uint64_t name_hash);

/* The outermost part of the path that ends in this name, or NULL. */
const struct named_path *named_path_find(const struct named_path *path, uint64_t name_hash);

#endif
