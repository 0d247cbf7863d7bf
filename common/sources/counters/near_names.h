/* Picks the known names that a mistyped one most resembles. */
#ifndef MPIPROF_SOURCES_COUNTERS_NEAR_NAMES_H
#define MPIPROF_SOURCES_COUNTERS_NEAR_NAMES_H

#include <stddef.h>

enum { MOST_NEAR_NAMES = 3, NEAR_NAME_BYTES = 128 };

/* Starts zeroed, but for `typed`. */
struct near_names {
    const char *typed;
    size_t count;
    struct near_name {
        size_t distance;
        char text[NEAR_NAME_BYTES];
    } best[MOST_NEAR_NAMES + 1]; /* the nearest first; the spare takes the one that drops out */
};

/* `near` is a struct near_names. */
void near_names_offer(const char *name, void *near);

#endif
