/* Asks the kernel whether memory can be read, for code that must not fault. Async-signal-safe. */
#ifndef MPIPROF_CORE_CODE_READABLE_H
#define MPIPROF_CORE_CODE_READABLE_H

#include <errno.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_PAGE_BYTES = 4096 };

static inline uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(SMALLEST_PAGE_BYTES - 1);
}

/* Changes errno. The request reads one word, and wakes and moves no thread. */
static inline bool page_is_readable(uintptr_t address)
{
    uintptr_t word = page_of(address);
    return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0) >= 0 ||
           errno == EAGAIN;
}

#endif
