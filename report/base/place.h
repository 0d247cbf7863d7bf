/* A place in the user's source. Addresses that share a file, line and function are one place; with
 * no line, each address is its own. */
#ifndef MPIPROF_REPORT_BASE_PLACE_H
#define MPIPROF_REPORT_BASE_PLACE_H

#include "common/profile/profile.h"
#include "common/profile/rows/job_rows.h"

struct source_place {
    const char *function;
    const char *file;
    int64_t line;
    /* These are unknown where the line is known. */
    const char *module;
    const char *module_name; /* its file's name, with no folder */
    int64_t offset;
    const char *under; /* for code with no name: the nearest named function that called it */
};

#define UNKNOWN_PLACE ((struct source_place){.line = UNKNOWN, .offset = UNKNOWN})

struct source_place place_of(const struct profile *profile, const char *module, int64_t offset);

/* Sites and constructs past a thread's limit share this place, with code outside any module. */
static inline bool place_is_unknown(const struct source_place *place)
{
    return !place->file && !place->module_name;
}

/* By its file's name, such as libblas.so.3. */
bool is_shared_library(const char *path);

int place_order(const struct source_place *a, const struct source_place *b);

/* The frames of a place, innermost first. */
const struct frame_row *frames_find(const struct profile *profile, const char *module,
                                    int64_t offset, size_t *count);

#endif
