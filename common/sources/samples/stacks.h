/* Numbers, finds and checks the stacks that rows name. */
#ifndef MPIPROF_SOURCES_SAMPLES_STACKS_H
#define MPIPROF_SOURCES_SAMPLES_STACKS_H

#include "common/base/hash.h"
#include "common/profile/profile.h"
#include "common/sources/samples/rows.h"

/* A frame with no place has zeros. A JSON reader that holds numbers as doubles keeps 53 bits. */
static inline uint64_t stack_id(uint64_t caller, uint64_t module_hash, uint64_t offset)
{
    return hash_add(hash_add(caller, module_hash), offset) >> (64 - 53) | 1;
}

/* NULL if the stack is unknown or not listed. */
static inline const struct stack_row *stack_find(const struct profile *profile, int64_t stack)
{
    return profile_find(profile, ROWS_STACKS, &(struct stack_row){.stack = stack});
}

/* The first fault, or NULL if every stack that is named is listed and ends within the limit. */
const char *first_sample_fault(const struct profile *profile);

#endif
