/* Allocations that are all freed together. A zeroed structure is an empty arena. */
#ifndef MPIPROF_REPORT_ARENA_H
#define MPIPROF_REPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *newest;
    bool out_of_memory; /* stays set */
};

/* A zeroed array, which may be empty. NULL when out of memory. */
void *arena_array(struct arena *arena, size_t count, size_t item_bytes);

/* Makes room for one more item after the `count` in an array that only this function has made, or
 * NULL for none. Returns the array, which may have moved, or NULL when out of memory. */
void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_bytes);

/* The same, but frees the array if it moves, which halves the memory that a long one takes. Nothing
 * else may point into it. */
void *arena_extend_unshared(struct arena *arena, void *items, size_t count, size_t item_bytes);

/* Appends an item to such an array, and counts it. Does nothing when out of memory. */
#define ARENA_APPEND(...) ARENA_APPEND_BY(arena_extend, __VA_ARGS__)
#define ARENA_APPEND_UNSHARED(...) ARENA_APPEND_BY(arena_extend_unshared, __VA_ARGS__)
#define ARENA_APPEND_BY(extend, arena, items, count, ...)                                          \
    do {                                                                                           \
        void *extended = extend(arena, (void *)(items), count, sizeof(__typeof__(*(items))));      \
        if (extended)                                                                              \
            ((items) = extended)[(count)++] = __VA_ARGS__;                                         \
    } while (0)

/* NULL when out of memory. */
const char *arena_copy_text(struct arena *arena, const char *text);

void arena_release(struct arena *arena);

#endif
