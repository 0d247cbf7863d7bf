/* Arithmetic and order for a profile's values, any of which may be unknown. */
#ifndef MPIPROF_REPORT_ANALYSIS_FIGURES_H
#define MPIPROF_REPORT_ANALYSIS_FIGURES_H

#include "common/profile/schema.h"

#include <string.h>

/* The sum is unknown if either part is, and stops at the largest number. */
static inline void figure_add(int64_t *sum, int64_t part)
{
    *sum = numbers_sum(*sum, part);
}

/* The nearest figure to a computed value, within the range of figures. */
static inline int64_t figure_of(double value)
{
    return value >= (double)INT64_MAX ? INT64_MAX : value > 0 ? (int64_t)(value + 0.5) : 0;
}

/* Of those that are known. */
static inline int64_t figure_min(int64_t a, int64_t b)
{
    return a == UNKNOWN || (b != UNKNOWN && b < a) ? b : a;
}

static inline int64_t figure_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Unknown values come first. */
static inline int figure_order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int name_order(const char *a, const char *b)
{
    if (a == b)
        return 0;
    return a && b ? strcmp(a, b) : (a ? 1 : -1);
}

#endif
