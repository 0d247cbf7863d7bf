/* The tracked blocks, and the sums of each site and of the heap. The caller keeps a thread from
 * entering twice, as these functions may allocate. They keep errno, but for accounts_add(). */
#ifndef MPIPROF_SOURCES_HEAP_ACCOUNTS_H
#define MPIPROF_SOURCES_HEAP_ACCOUNTS_H

#include "common/sources/heap/origin.h"

struct heap_block {
    uint64_t bytes : 47;       /* 0 if it was not tracked */
    uint64_t picked_twice : 1; /* a small block may hold the picked bytes of two intervals */
    uint64_t site : 15;
    uint64_t is_counted : 1; /* in the sums */
};

/* Counts the tracked blocks whose addresses share a slot, so that freeing any other takes no lock.
 * Neighbouring blocks have neighbouring slots, so it stays in the cache if the heap does. */
enum { FILTER_BITS = 22 };
extern unsigned char accounts_filter[1 << FILTER_BITS] CORE_SYMBOL(accounts_filter);

ALWAYS_INLINE unsigned char *accounts_slot(const void *address)
{
    uintptr_t unit = (uintptr_t)address / 16;
    return &accounts_filter[(unit ^ unit >> FILTER_BITS) % sizeof accounts_filter];
}

ALWAYS_INLINE bool accounts_may_hold(const void *address)
{
    return __atomic_load_n(accounts_slot(address), __ATOMIC_RELAXED);
}

/* Also in the child of a fork that starts afresh. */
void accounts_open(size_t exact_bytes);

/* Moves the sums from private memory into the state, once there is one. */
void accounts_publish(void);

void accounts_add(void *address, const struct heap_origin *origin, size_t bytes, size_t weight);
struct heap_block accounts_remove(void *address);
void accounts_put_back(void *address, struct heap_block block);

/* A block that is allocated while profiling is stopped joins the sums at the next start, if it is
 * still held then. A reset puts every block in that position. */
void accounts_start(void);
void accounts_reset(void);

/* What was lost, as a phrase, or NULL. */
const char *accounts_problem(void);

#endif
