#include "common/base/memory.h"

#include "common/base/kernel_memory.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static void *map(size_t bytes, int flags)
{
    int program_errno = errno;
    void *memory = kernel_mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (memory != MAP_FAILED && (flags & MAP_STACK))
        kernel_madvise(memory, bytes, MADV_NOHUGEPAGE);
    errno = program_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

void *memory_map(size_t bytes)
{
    return map(bytes, 0);
}

void *memory_map_stack(size_t bytes)
{
    return map(bytes, MAP_STACK | MAP_NORESERVE);
}

void *memory_own_lines(size_t bytes)
{
    bytes = (bytes / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
    void *memory = aligned_alloc(CACHE_LINE_BYTES, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static int add_thread_local_bytes(struct dl_phdr_info *module, size_t size, void *bytes)
{
    (void)size;
    for (size_t index = 0; index < module->dlpi_phnum; index++)
        if (module->dlpi_phdr[index].p_type == PT_TLS)
            *(size_t *)bytes += module->dlpi_phdr[index].p_memsz + module->dlpi_phdr[index].p_align;
    return 0;
}

size_t memory_thread_local_bytes(void)
{
    size_t bytes = 0;
    dl_iterate_phdr(add_thread_local_bytes, &bytes);
    return bytes;
}
