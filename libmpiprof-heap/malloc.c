/* The malloc family. Each function calls the next definition, whichever allocator's that is, and
 * leaves its blocks as they are. */
#include "common/sources/heap/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

static struct {
    atomic_bool is_found;
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
} next;

/* False inside itself. Before glibc 2.34 dlsym() calls calloc(), but it can do without. */
static COLD bool find_next(void)
{
    static FAST_THREAD_LOCAL volatile bool finding;
    if (finding)
        return false;
    finding = true;
    int program_errno = errno;
#define FIND(name) next.name = (__typeof__(next.name))dlsym(RTLD_NEXT, #name)
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(free);
    FIND(posix_memalign);
    FIND(aligned_alloc);
    FIND(memalign);
    FIND(valloc);
    FIND(pvalloc);
    next.is_found = true;
    errno = program_errno;
    finding = false;
    return true;
}

/* Other libraries allocate before our constructor runs. */
ALWAYS_INLINE bool is_ready(void)
{
    return LIKELY(atomic_load_explicit(&next.is_found, memory_order_acquire)) || find_next();
}

__attribute__((constructor)) static void guard_fork(void)
{
    pthread_atfork(NULL, NULL, heap_detach_child);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define WRAP(name, parameters, arguments, all_bytes)                                               \
    EXPORTED void *name parameters                                                                 \
    {                                                                                              \
        return is_ready() ? heap_allocated(next.name arguments, all_bytes) : NULL;                 \
    }

WRAP(malloc, (size_t bytes), (bytes), bytes)
WRAP(calloc, (size_t count, size_t bytes), (count, bytes), (count * bytes))
WRAP(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), bytes)
WRAP(memalign, (size_t alignment, size_t bytes), (alignment, bytes), bytes)
WRAP(valloc, (size_t bytes), (bytes), bytes)
WRAP(pvalloc, (size_t bytes), (bytes), bytes)

EXPORTED void *realloc(void *old, size_t bytes)
{
    if (!is_ready())
        return NULL;
    struct heap_block block = heap_freeing(old);
    void *moved = next.realloc(old, bytes);
    if (UNLIKELY(!moved && bytes))
        heap_put_back(old, block);
    return heap_allocated(moved, bytes);
}

EXPORTED void free(void *address)
{
    if (!is_ready())
        return;
    heap_freeing(address);
    next.free(address);
}

EXPORTED int posix_memalign(void **address, size_t alignment, size_t bytes)
{
    int failure = is_ready() ? next.posix_memalign(address, alignment, bytes) : ENOMEM;
    if (!failure)
        heap_allocated(*address, bytes);
    return failure;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
