/* The list is a skew heap. */
#include "common/core/free_list.h"

#include <stddef.h>

static struct free_link *merge(struct free_link *one, struct free_link *other)
{
    struct free_link *merged, **end = &merged;
    while (one && other) {
        struct free_link *least = one->number < other->number ? one : other;
        other = least == one ? other : one;
        one = least->right;
        least->right = least->left;
        *end = least;
        end = &least->left;
    }
    *end = one ? one : other;
    return merged;
}

void free_list_add(struct free_link **list, struct free_link *link, uint32_t number, void *thing)
{
    *link = (struct free_link){.number = number, .thing = thing};
    *list = merge(*list, link);
}

void *free_list_take(struct free_link **list)
{
    struct free_link *first = *list;
    if (!first)
        return NULL;
    *list = merge(first->left, first->right);
    return first->thing;
}
