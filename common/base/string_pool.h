/* One copy of each distinct string, all freed together. It takes no lock. */
#ifndef MPIPROF_BASE_STRING_POOL_H
#define MPIPROF_BASE_STRING_POOL_H

#include "common/base/table.h"

struct string_pool {
    struct table by_hash;
};

void string_pool_init(struct string_pool *pool) CORE_SYMBOL(string_pool_init);
void string_pool_release(struct string_pool *pool) CORE_SYMBOL(string_pool_release);

/* The pool's copy of the text: equal strings get the same pointer. NULL when out of memory. */
const char *string_pool_intern(struct string_pool *pool, const char *text)
    CORE_SYMBOL(string_pool_intern);

#endif
