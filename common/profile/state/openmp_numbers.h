/* The numbers under which a process's threads are shown. Threads are recorded in the order in which
 * they come, which for a team's workers is chance. They are shown as the program knows them: the
 * first thread, then the workers by their OpenMP thread numbers, then all others. */
#ifndef MPIPROF_PROFILE_OPENMP_NUMBERS_H
#define MPIPROF_PROFILE_OPENMP_NUMBERS_H

#include "common/profile/records.h"

struct thread_numbers {
    uint32_t *shown; /* by recorded number; the caller frees it */
    size_t count;
};

/* Empty when out of memory. */
struct thread_numbers thread_numbers_read(const struct block *const *blocks, size_t block_count);

static inline int64_t thread_number_shown(const struct thread_numbers *numbers, uint32_t recorded)
{
    return recorded < numbers->count ? numbers->shown[recorded] : recorded;
}

#endif
