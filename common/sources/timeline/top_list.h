/* Keeps the costliest items of a bin, and the sum of the others. */
#ifndef MPIPROF_SOURCES_TIMELINE_TOP_LIST_H
#define MPIPROF_SOURCES_TIMELINE_TOP_LIST_H

#include "common/sources/timeline/records.h"

static inline enum item_kind item_kind_of(uint64_t key)
{
    return (enum item_kind)((key >> KEY_KIND_SHIFT) % ITEM_KIND_COUNT);
}

static inline void item_figures_add(struct item_figures *sum, const struct item_figures *part)
{
    for (int figure = 0; figure < ITEM_FIGURES; figure++)
        sum->values[figure] += part->values[figure];
}

void top_list_empty(struct top_list *list);
void top_list_add(struct top_list *list, uint64_t key, struct item_figures figures);

/* The other list may be damaged. */
void top_list_add_all(struct top_list *list, const struct top_list *other);

#endif
