/* The sizes of datatypes. Only those of predefined types are remembered. Those are never freed, so
 * a handle that is freed and reused cannot mislead. */
#ifndef MPIPROF_BACKEND_DATATYPE_H
#define MPIPROF_BACKEND_DATATYPE_H

#include "libmpiprof/backend/abi.h"

#include <stdatomic.h>

enum { TYPE_CACHE_BITS = 8, TYPE_SIZE_BITS = 16 };

/* Each word is a handle above a size, so that threads can share it. A derived type has size 0. */
extern _Atomic uint64_t type_cache[1 << TYPE_CACHE_BITS] __attribute__((visibility("hidden")));

/* For a type that is not in the cache. */
COLD uint64_t datatype_learn_size(MPI_Datatype type);

uint64_t datatype_ask_size(MPI_Datatype type);

ALWAYS_INLINE _Atomic uint64_t *datatype_slot(MPI_Datatype type)
{
    return &type_cache[cache_index(HANDLE_KEY(type), TYPE_CACHE_BITS)];
}

/* A number below 1 << TYPE_SIZE_BITS only if the cache holds this type. */
ALWAYS_INLINE uint64_t datatype_cached_size(MPI_Datatype type)
{
    return atomic_load_explicit(datatype_slot(type), memory_order_relaxed) ^ HANDLE_KEY(type)
                                                                                 << TYPE_SIZE_BITS;
}

/* Only for a type that a call has just accepted. With no elements, the type may be null. */
ALWAYS_INLINE uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    if (UNLIKELY(count <= 0))
        return 0;
    uint64_t size = datatype_cached_size(type);
    if (UNLIKELY(size - 1 >= (1 << TYPE_SIZE_BITS) - 1))
        size = size ? datatype_learn_size(type) : datatype_ask_size(type);
    return (uint64_t)count * size;
}

#endif
