/* A profile's numbers. They are never negative, but for UNKNOWN. */
#ifndef MPIPROF_PROFILE_NUMBERS_H
#define MPIPROF_PROFILE_NUMBERS_H

#include <stdint.h>

/* A number that was not measured. */
#define UNKNOWN INT64_C(-1)

/* Holds any time, count or size that is summed over threads, ranks or runs: 64 bits of nanoseconds
 * are only 292 years of thread time. It is aligned like int64_t, so rows and keys have no padding.
 */
__extension__ typedef __int128 wide_int __attribute__((aligned(8)));

/* 38 digits, with room to add two. No job comes near it, but a damaged file may. */
#define WIDE_MAX (((wide_int)1 << 126) - 1)

/* Unknown if either part is. Stops at WIDE_MAX. */
static inline wide_int numbers_sum(wide_int a, wide_int b)
{
    if (a == UNKNOWN || b == UNKNOWN)
        return UNKNOWN;
    return a + b > WIDE_MAX ? WIDE_MAX : a + b;
}

#endif
