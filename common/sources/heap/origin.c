#include "common/sources/heap/origin.h"

#include "common/core/unwind/walk.h"
#include "common/sources/heap/containers.h"
#include "common/sources/mpi/source.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_STEPS = 256, WALKER_COUNT = 128 };

/* A thread borrows one for each walk, so that a thread needs no cache of its own to free as it
 * exits. */
static struct walker {
    alignas(CACHE_LINE_BYTES) atomic_bool is_taken;
    bool is_used;
    struct walk_cache cache;
} walkers[WALKER_COUNT];

static struct walker *take_walker(void)
{
    static FAST_THREAD_LOCAL unsigned usual;
    while (atomic_exchange_explicit(&walkers[usual].is_taken, true, memory_order_acquire))
        if (++usual == WALKER_COUNT) {
            usual = 0;
            syscall(SYS_sched_yield);
        }
    walkers[usual].is_used = true;
    return &walkers[usual];
}

/* Leaves the core, then libmpiprof-heap.so and the libraries that only pass a request on. */
static bool reach_requester(struct walk *walk)
{
    const struct loaded_code *core = walk->frame.code;
    while (walk->frame.code == core)
        if (!walk_next(walk))
            return false;
    const struct loaded_code *hooks = walk->frame.code;
    /* A front library is such a one where it has called libc, as for fopen(). */
    for (bool is_in_libc = false; walk->frame.code;) {
        enum code_owner owner = walk->frame.code->owner;
        is_in_libc |= owner == OWNER_SYSTEM;
        if (walk->frame.code != hooks && owner != OWNER_SYSTEM &&
            !(is_in_libc && owner == OWNER_FRONT))
            break;
        if (!walk_next(walk))
            return false;
    }
    return true;
}

/* An MPI is many libraries under many names, but all that it runs lies inside our wrappers. */
static void collect(struct walk *walk, struct heap_origin *origin)
{
    bool in_mpi = mpi_wrapper_frame() != NULL, is_whole = false;
    size_t steps = 0;
    do {
        const struct loaded_code *code = walk->frame.code;
        if (code && code->owner == OWNER_MPI_WRAPPERS && in_mpi) {
            origin->frame_count = 0;
            is_whole = false;
        } else if (code && code->owner == OWNER_PROGRAM && !is_whole) {
            struct place place = {walk->frame.address - code->bias, code->module};
            origin->frame_count -= origin->frame_count == MOST_HEAP_FRAMES;
            origin->frames[origin->frame_count++] = place;
            is_whole = !containers_hold(place);
        }
    } while ((in_mpi || !is_whole) && ++steps < MOST_STEPS && walk_next(walk));
}

bool origin_find(const struct registers *registers, struct heap_origin *origin)
{
    struct walker *walker = take_walker();
    struct walk walk;
    walk.registers = *registers;
    walk_begin(&walk, &walker->cache);
    origin->frame_count = 0;
    const struct loaded_code *requester = reach_requester(&walk) ? walk.frame.code : NULL;
    bool is_ours = requester && requester->owner > OWNER_OPENMP;
    if (requester && !is_ours)
        collect(&walk, origin);
    atomic_store_explicit(&walker->is_taken, false, memory_order_release);
    return !is_ours;
}

void origins_forget(void)
{
    for (size_t index = 0; index < WALKER_COUNT; index++)
        if (walkers[index].is_used || walkers[index].is_taken)
            memset(&walkers[index], 0, sizeof walkers[index]);
}
