/* A thread's records for places in the code: one for each MPI function or kind of construct at
 * each return address. Such a record begins with a struct site_label. */
#ifndef MPIPROF_CORE_SITE_H
#define MPIPROF_CORE_SITE_H

#include "common/core/thread.h"

/* Of one kind, in one thread. Further sites share one record for each name, with no place. */
enum { MOST_SITES = 4096 };
#define TOO_MANY_SITES                                                                             \
    "a thread had more than 4,096 sites; the later ones are counted with no place"

enum { SITE_ADDRESS_BITS = 48 };

/* `id` tells functions or constructs apart, and is not 0. Linux maps nothing above 48 bits unless
 * a program asks it to. */
ALWAYS_INLINE uint64_t site_key(uint16_t id, const void *return_address)
{
    return (uint64_t)id << SITE_ADDRESS_BITS | (uintptr_t)return_address;
}

ALWAYS_INLINE uint16_t site_key_id(uint64_t key)
{
    return (uint16_t)(key >> SITE_ADDRESS_BITS);
}

ALWAYS_INLINE uintptr_t site_key_address(uint64_t key)
{
    return key & ((UINT64_C(1) << SITE_ADDRESS_BITS) - 1);
}

/* NULL for a site that site_add() must supply. */
ALWAYS_INLINE void *site_find(const struct thread *thread, enum record_kind kind, uint64_t key)
{
    return table_find(&thread->records[kind], key);
}

/* The record for a site that site_find() lacks. Its place is the byte before the return address,
 * which lies in the call; a null address has no place. NULL when out of memory. Keeps errno. */
void *site_add(struct thread *thread, enum record_kind kind, uint64_t key, const char *name,
               size_t record_bytes) CORE_SYMBOL(site_add);

#endif
