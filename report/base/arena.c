#include "report/base/arena.h"

#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older, *newer;
    max_align_t items[];
};

void *arena_array(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t bytes;
    bool too_large = __builtin_mul_overflow(count, item_bytes, &bytes) ||
                     __builtin_add_overflow(bytes, sizeof(struct arena_block), &bytes);
    struct arena_block *block = too_large ? NULL : calloc(1, bytes);
    if (!block) {
        arena->out_of_memory = true;
        return NULL;
    }
    block->older = arena->newest;
    if (block->older)
        block->older->newer = block;
    arena->newest = block;
    return block->items;
}

void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_bytes)
{
    /* The room doubles, so the array is full only at a power of two. */
    if (count & (count - 1))
        return items;
    void *larger = arena_array(arena, count ? 2 * count : 1, item_bytes);
    return larger && count ? memcpy(larger, items, count * item_bytes) : larger;
}

void *arena_extend_unshared(struct arena *arena, void *items, size_t count, size_t item_bytes)
{
    void *larger = arena_extend(arena, items, count, item_bytes);
    if (!larger || larger == items || count == 0)
        return larger;
    /* The larger array is newer, so this one is not the newest. */
    struct arena_block *old = (void *)((char *)items - offsetof(struct arena_block, items));
    old->newer->older = old->older;
    if (old->older)
        old->older->newer = old->newer;
    free(old);
    return larger;
}

const char *arena_copy_text(struct arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = arena_array(arena, bytes, 1);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

void arena_release(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
