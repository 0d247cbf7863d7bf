#include "common/sources/python/memory.h"

#include "common/core/code/readable.h"

#include <sys/uio.h>

static bool is_readable(struct python_memory *memory, uintptr_t page)
{
    for (size_t index = min_u64(memory->checks, REMEMBERED_PAGES); index-- > 0;)
        if (memory->readable[index] == page)
            return true;
    if (!page_is_readable(page))
        return false;
    memory->readable[memory->checks++ % REMEMBERED_PAGES] = page;
    return true;
}

static bool copy(uintptr_t address, size_t bytes, void *room)
{
    struct iovec from = {(void *)address, bytes}; // NOLINT(performance-no-int-to-ptr)
    return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &(struct iovec){room, bytes}, 1,
                   &from, 1, 0) == (long)bytes;
}

const char *python_view_carefully(struct python_memory *memory, enum python_access access,
                                  uintptr_t address, size_t bytes, void *room)
{
    int program_errno = errno;
    const char *view = NULL;
    errno = 0;
    if (access == ACCESS_COPIED && copy(address, bytes, room))
        view = room;
    /* Where the kernel forbids copies, no monitor reads other threads' frames. */
    bool may_check = access == ACCESS_CHECKED || errno == EPERM || errno == ENOSYS;
    if (may_check && is_readable(memory, page_of(address)) &&
        is_readable(memory, page_of(address + bytes - 1)))
        view = (const char *)address; // NOLINT(performance-no-int-to-ptr)
    errno = program_errno;
    return view;
}

void python_bytes_begin(struct python_bytes *bytes, struct python_memory *memory, uintptr_t start,
                        size_t count)
{
    bytes->memory = memory;
    bytes->next = start;
    bytes->end = start + count;
    bytes->left_in_view = 0;
}

int python_bytes_next(struct python_bytes *bytes)
{
    if (!bytes->left_in_view) {
        size_t count = min_u64(bytes->end - bytes->next, sizeof bytes->room);
        bytes->view = count ? python_view(bytes->memory, bytes->memory->objects, bytes->next, count,
                                          bytes->room)
                            : NULL;
        if (!bytes->view)
            return -1;
        bytes->next += count;
        bytes->left_in_view = count;
    }
    bytes->left_in_view--;
    return byte_at(bytes->view++);
}
