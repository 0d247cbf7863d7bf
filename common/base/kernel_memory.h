/* mmap() and its kin, straight to the kernel. UCX and Open MPI patch libc's, with hooks that lock
 * and allocate. A sample that called those could interrupt their holder, and UCX then aborts. */
#ifndef MPIPROF_BASE_KERNEL_MEMORY_H
#define MPIPROF_BASE_KERNEL_MEMORY_H

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SANITIZES_THREADS
#endif
#endif

#if defined(__SANITIZE_THREAD__) || defined(SANITIZES_THREADS)
/* It must see that an address has become other memory. */
#define kernel_mmap mmap
#define kernel_munmap munmap
#else
static inline void *kernel_mmap(void *at, size_t bytes, long access, long flags, long file,
                                off_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (void *)syscall(SYS_mmap, at, bytes, access, flags, file, offset);
}

static inline int kernel_munmap(void *at, size_t bytes)
{
    return (int)syscall(SYS_munmap, at, bytes);
}
#endif

/* `to` counts only with MREMAP_FIXED. */
static inline void *kernel_mremap(void *at, size_t bytes, size_t new_bytes, long flags, void *to)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (void *)syscall(SYS_mremap, at, bytes, new_bytes, flags, to);
}

static inline int kernel_madvise(void *at, size_t bytes, long advice)
{
    return (int)syscall(SYS_madvise, at, bytes, advice);
}

static inline int kernel_mprotect(void *at, size_t bytes, long access)
{
    return (int)syscall(SYS_mprotect, at, bytes, access);
}

#endif
