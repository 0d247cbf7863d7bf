#include "common/core/code/unloading.h"

#include "common/base/kernel_memory.h"
#include "common/base/surroundings.h"
#include "common/core/source.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A program that reloads without end must not run out of mappings. */
enum { PAGE_BYTES = 4096, MOST_WATCHED = 1024, MOST_RESERVED = 1024 };

struct pages {
    uintptr_t start;
    size_t bytes;
};

static struct {
    pthread_mutex_t lock;
    _Atomic size_t count;
    size_t reserved;
    struct pages pages[MOST_WATCHED];
} watched;

void unloading_watch(uintptr_t start, size_t bytes)
{
    struct pages pages = {start - start % PAGE_BYTES, bytes + start % PAGE_BYTES};
    pthread_mutex_lock(&watched.lock);
    size_t index = 0;
    while (index < watched.count && watched.pages[index].start != pages.start)
        index++;
    if (index == watched.count && index < MOST_WATCHED)
        watched.pages[watched.count++] = pages;
    pthread_mutex_unlock(&watched.lock);
}

/* Fails if they are still in use. */
static bool reserve(struct pages pages)
{
    void *wanted = (void *)pages.start; // NOLINT(performance-no-int-to-ptr)
    void *got =
        kernel_mmap(wanted, pages.bytes, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    /* Before Linux 4.17, the address is only a hint. */
    if (got != wanted && got != MAP_FAILED)
        kernel_munmap(got, pages.bytes);
    return got == wanted;
}

void unloading_reserve_addresses(void)
{
    if (watched.count == 0)
        return;
    struct surroundings saved;
    surroundings_hold(&saved);
    pthread_mutex_lock(&watched.lock);
    for (size_t index = watched.count; index-- > 0 && watched.reserved < MOST_RESERVED;) {
        if (!reserve(watched.pages[index]))
            continue;
        watched.pages[index] = watched.pages[--watched.count];
        if (++watched.reserved == MOST_RESERVED)
            source_note("sites", SOURCE_TRUNCATED,
                        "libraries were unloaded 1,024 times, so later ones may be taken for "
                        "each other");
    }
    pthread_mutex_unlock(&watched.lock);
    surroundings_restore(&saved);
}

void unloading_forget(void)
{
    pthread_mutex_init(&watched.lock, NULL);
    watched.count = 0;
}
