#include "common/core/unwind/stack_copy.h"

#include "common/core/kernel/usage.h"

#include <sys/uio.h>

bool stack_copy_take(struct stack_copy *copy, uintptr_t address)
{
    copy->start = address - address % sizeof *copy->words;
    /* A part for each page, as the kernel promises only whole parts up to the end of a mapping. */
    struct iovec pages[STACK_COPY_PAGES];
    uintptr_t start = copy->start;
    for (struct iovec *page = pages; page < pages + STACK_COPY_PAGES; start += page++->iov_len)
        *page = (struct iovec){(void *)start, // NOLINT(performance-no-int-to-ptr)
                               STACK_COPY_PAGE_BYTES - start % STACK_COPY_PAGE_BYTES};
    long bytes =
        syscall(SYS_process_vm_readv, this_thread_id(),
                &(struct iovec){copy->words, sizeof copy->words}, 1, pages, STACK_COPY_PAGES, 0);
    copy->bytes = bytes > 0 ? (size_t)bytes : 0;
    copy->has_moved = false;
    return bytes > 0;
}
