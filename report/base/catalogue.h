/* A set of structures, each made when its key is first asked for. They live in an arena. */
#ifndef MPIPROF_REPORT_CATALOGUE_H
#define MPIPROF_REPORT_CATALOGUE_H

#include "common/base/table.h"
#include "report/base/arena.h"

struct catalogue {
    void **items; /* oldest first */
    size_t count;
    size_t key_bytes;
    size_t item_bytes;
    struct table table;
    struct arena *arena;
};

struct catalogue catalogue_open(size_t key_bytes, size_t item_bytes, struct arena *arena);

/* The key is the members before `first_value`, which must be pointers or 64-bit numbers. */
#define CATALOGUE_OF(type, first_value, arena)                                                     \
    catalogue_open(offsetof(type, first_value), sizeof(type), arena)

/* The item whose key is that of `example`. A new one is a copy of the example. NULL when out of
 * memory, which the arena remembers. */
void *catalogue_item(struct catalogue *catalogue, const void *example);

/* Ends the look-ups, and sorts the items unless `order` is NULL. It is given two items. */
void catalogue_close(struct catalogue *catalogue, int (*order)(const void *, const void *));

#endif
