/* Which file each of the process's descriptors is.
 *
 * The wrappers report those that are opened, copied and closed. Any other is looked up at its first
 * use. As code can close one unseen, each is also checked once in every step of the coarse clock
 * in which it is used. All functions keep errno, and are async-signal-safe. */
#ifndef MPIPROF_SOURCES_IO_DESCRIPTORS_H
#define MPIPROF_SOURCES_IO_DESCRIPTORS_H

#include "common/core/coarse_clock.h"
#include "common/sources/io/rows.h"

#include <stdio.h>

/* The number for a pipe, a socket, a device, shared memory or a file of the kernel's. */
enum { IO_NOT_A_FILE = IO_NO_FILE + 1 };

struct io_descriptor {
    alignas(CACHE_LINE_BYTES) _Atomic uint32_t file; /* its number; 0 if that is not known */
    _Atomic uint64_t checked_at;                     /* by the coarse clock */
    _Atomic uint64_t identity;                       /* from its device and inode */

    /* Its stream's buffer, as the last call left it: see streams.c. */
    FILE *_Atomic stream;
    const void *_Atomic user;
    const char *_Atomic read_at, *_Atomic write_at;
};

enum { IO_DESCRIPTORS_PER_CHUNK = 1024, IO_DESCRIPTOR_CHUNKS = 1024 };

extern struct io_descriptor *_Atomic io_descriptor_chunks[IO_DESCRIPTOR_CHUNKS]
    __attribute__((visibility("hidden")));

/* The child of a vfork() has changed a descriptor. It runs in its parent's thread and memory. */
extern FAST_THREAD_LOCAL bool io_may_be_child CORE_SYMBOL(io_may_be_child);

/* NULL if it has no entry. */
ALWAYS_INLINE struct io_descriptor *io_descriptor_find(int descriptor)
{
    unsigned index = (unsigned)descriptor / IO_DESCRIPTORS_PER_CHUNK;
    struct io_descriptor *chunk = index < IO_DESCRIPTOR_CHUNKS ? io_descriptor_chunks[index] : NULL;
    return chunk ? chunk + (unsigned)descriptor % IO_DESCRIPTORS_PER_CHUNK : NULL;
}

/* The file's number, or 0 if the descriptor must be checked first. `entry` may be NULL. */
ALWAYS_INLINE uint32_t io_descriptor_file(const struct io_descriptor *entry, uint64_t coarse_now)
{
    return LIKELY(entry && entry->checked_at == coarse_now && !io_may_be_child) ? entry->file : 0;
}

/* Returns the file's number, and leaves an entry for any but IO_NOT_A_FILE. */
uint32_t io_descriptor_check(int descriptor);

/* For one that was just opened on the file with this number, or with IO_NO_FILE on one that is to
 * be looked up. Returns as above. */
uint32_t io_descriptor_opened(int descriptor, uint32_t file);

/* False in a child that shares our memory, or was forked without running the handlers. */
bool io_is_own_process(void);

/* Before they are closed, or once they are replaced. Negative numbers are ignored. */
void io_descriptors_forget(int64_t first, int64_t last) CORE_SYMBOL(io_descriptors_forget);

void io_descriptor_copied(int original, int copy) CORE_SYMBOL(io_descriptor_copied);

/* As the process starts to record. */
void io_descriptors_open(void);

#endif
