/* Tracks the blocks that libmpiprof-heap.so sees come and go. It begins at the process's first
 * allocation, long before the profiler starts. Every function keeps errno.
 *
 * Large blocks are all tracked. Of the bytes in a thread's small blocks, one in each interval of
 * heap_exact_bytes is picked at random, and its block stands for that interval. */
#ifndef MPIPROF_SOURCES_HEAP_HEAP_H
#define MPIPROF_SOURCES_HEAP_HEAP_H

#include "common/sources/heap/accounts.h"

#include <stdatomic.h>

/* Blocks of this size or more are all tracked. 0 until the first allocation. */
extern atomic_size_t heap_exact_bytes CORE_SYMBOL(heap_exact_bytes);
extern FAST_THREAD_LOCAL size_t heap_bytes_to_sample CORE_SYMBOL(heap_bytes_to_sample);

void heap_add(void *address, size_t bytes) CORE_SYMBOL(heap_add);
struct heap_block heap_remove(void *address) CORE_SYMBOL(heap_remove);

/* After a realloc that failed. */
void heap_put_back(void *address, struct heap_block block) CORE_SYMBOL(heap_put_back);

/* Takes and returns what the allocator returned. */
ALWAYS_INLINE void *heap_allocated(void *address, size_t bytes)
{
    if (LIKELY(bytes < heap_bytes_to_sample &&
               bytes < atomic_load_explicit(&heap_exact_bytes, memory_order_relaxed)))
        heap_bytes_to_sample -= bytes;
    else
        heap_add(address, bytes);
    return address;
}

/* Before the allocator frees it, and another thread can be given the address. */
ALWAYS_INLINE struct heap_block heap_freeing(void *address)
{
    return UNLIKELY(accounts_may_hold(address)) ? heap_remove(address) : (struct heap_block){0};
}

/* For the handler of a fork. The child tracks nothing, unless it starts a profile of its own. */
void heap_detach_child(void) CORE_SYMBOL(heap_detach_child);

#endif
