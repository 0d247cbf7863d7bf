/* Spells a set of ranks: "rank 3", "ranks 0-2, 5". */
#ifndef MPIPROF_REPORT_BASE_RANK_LIST_H
#define MPIPROF_REPORT_BASE_RANK_LIST_H

#include "report/base/phrases.h"

enum { LISTED_RANGES = 6 };

struct rank_range {
    int64_t first, last;
};

/* A zeroed structure is an empty list. */
struct rank_list {
    struct rank_range ranges[LISTED_RANGES];
    size_t range_count;
    int64_t count; /* also of those past the last range */
};

/* Ranks are added in rising order. */
void rank_list_add(struct rank_list *list, int64_t rank);

struct phrase rank_list_phrase(const struct rank_list *list);

/* The same for a list of other things: "threads 1-3". */
struct phrase number_list_phrase(const char *noun, const struct rank_list *list);

/* The numbers alone: "0-2, 5", with "and others" after the first few ranges. */
struct phrase rank_ranges_phrase(const struct rank_range *ranges, size_t count);

#endif
