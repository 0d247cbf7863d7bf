/* Estimates a count that the kernel took for only part of the time. */
#ifndef MPIPROF_SOURCES_COUNTERS_SCALING_H
#define MPIPROF_SOURCES_COUNTERS_SCALING_H

#include "common/base/compiler.h"

/* As the kernel gives it. The times are those in which the thread ran. */
struct kernel_reading {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t counting_ns;
};

/* The events between two readings, of which the second has counted for some time. If the counter
 * had no turn between them, its rate so far serves. In integers: the program may trap on rounding.
 */
static inline uint64_t scaled_count(struct kernel_reading before, struct kernel_reading now)
{
    uint64_t counting_ns = now.counting_ns - before.counting_ns;
    unsigned __int128 enabled_ns = now.enabled_ns - before.enabled_ns;
    return (uint64_t)(counting_ns ? enabled_ns * (now.value - before.value) / counting_ns
                                  : enabled_ns * now.value / now.counting_ns);
}

#endif
