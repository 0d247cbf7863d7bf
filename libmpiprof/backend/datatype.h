/* The sizes of datatypes. Only those of predefined types are remembered. Those are never freed, so
 * a handle that is freed and reused cannot mislead. */
#ifndef MPIPROF_BACKEND_DATATYPE_H
#define MPIPROF_BACKEND_DATATYPE_H

#include "common/base/table.h"
#include "libmpiprof/backend/abi.h"

#include <stdatomic.h>

enum { TYPE_CACHE_SLOTS = 256, TYPE_SIZE_BITS = 16 };

/* Each word is a handle above a size, so that threads can share it. A derived type has size 0. */
extern _Atomic uint64_t type_cache[TYPE_CACHE_SLOTS] __attribute__((visibility("hidden")));

COLD uint64_t datatype_ask_size(MPI_Datatype type);

ALWAYS_INLINE _Atomic uint64_t *datatype_slot(MPI_Datatype type)
{
    return &type_cache[table_hash(HANDLE_KEY(type)) % TYPE_CACHE_SLOTS];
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
    if (count <= 0)
        return 0;
    uint64_t size = datatype_cached_size(type);
    if (UNLIKELY(size == 0 || size >> TYPE_SIZE_BITS))
        size = datatype_ask_size(type);
    return (uint64_t)count * size;
}

#endif
