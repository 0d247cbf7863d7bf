/* Arithmetic and order for a profile's values, any of which may be unknown. */
#ifndef MPIPROF_REPORT_BASE_FIGURES_H
#define MPIPROF_REPORT_BASE_FIGURES_H

#include "common/profile/schema.h"

#include <string.h>

/* The sum is unknown if either part is, and stops at the largest number. */
static inline void figure_add(wide_int *sum, wide_int part)
{
    *sum = numbers_sum(*sum, part);
}

/* The nearest figure to a computed value, within the range of figures. */
static inline wide_int figure_of(double value)
{
    return value >= (double)WIDE_MAX ? WIDE_MAX : value > 0 ? (wide_int)(value + 0.5) : 0;
}

/* Of those that are known. */
static inline wide_int figure_min(wide_int a, wide_int b)
{
    return a == UNKNOWN || (b != UNKNOWN && b < a) ? b : a;
}

static inline wide_int figure_max(wide_int a, wide_int b)
{
    return a > b ? a : b;
}

/* Of a difference between two known figures. */
static inline wide_int figure_size(wide_int change)
{
    return change < 0 ? -change : change;
}

/* Unknown values come first. */
static inline int figure_order(wide_int a, wide_int b)
{
    return (a > b) - (a < b);
}

static inline int name_order(const char *a, const char *b)
{
    if (a == b)
        return 0;
    return a && b ? strcmp(a, b) : (a ? 1 : -1);
}

/* For qsort(), on an array of names. */
static inline int name_pointer_order(const void *left, const void *right)
{
    return name_order(*(const char *const *)left, *(const char *const *)right);
}

/* The position of the first of some sorted items that is not before `key`, or else `count`. */
static inline size_t first_not_before(const void *key, const void *items, size_t count,
                                      size_t item_bytes,
                                      int (*order)(const void *key, const void *item))
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (order(key, (const char *)items + middle * item_bytes) > 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
