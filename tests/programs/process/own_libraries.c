/* A rank with its own allocator, and its own functions of names that the profiler's libraries have.
 */
#include "../mpi/check.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_BYTES = 64 };
static const uint64_t own_mark = 0x6f776e206d656d21;

void *__libc_memalign(size_t alignment, size_t bytes);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
void *memalign(size_t alignment, size_t bytes)
{
    alignment = alignment > HEADER_BYTES ? alignment : HEADER_BYTES;
    char *block = __libc_memalign(alignment, bytes + alignment);
    if (!block)
        return NULL;
    uint64_t *memory = (uint64_t *)(block + alignment);
    memory[-1] = own_mark; /* where libc keeps a size, so that its free() would fail */
    memory[-2] = bytes;
    return memory;
}

void *malloc(size_t bytes)
{
    return memalign(1, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return memalign(alignment, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory = memalign(alignment, bytes);
    return !*memory;
}

void *calloc(size_t count, size_t bytes)
{
    void *memory = memalign(1, count * bytes);
    return memory ? memset(memory, 0, count * bytes) : NULL;
}

void free(void *memory)
{
    CHECK(!memory || ((uint64_t *)memory)[-1] == own_mark);
}

size_t malloc_usable_size(void *memory)
{
    return memory ? ((uint64_t *)memory)[-2] : 0;
}

void *realloc(void *memory, size_t bytes)
{
    void *moved = memalign(1, bytes);
    if (memory && moved) {
        size_t before = malloc_usable_size(memory);
        memcpy(moved, memory, before < bytes ? before : bytes);
        free(memory);
    }
    return moved;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#define OWN(name)                                                                                  \
    void name(void)                                                                                \
    {                                                                                              \
        check_failed("a call of " #name " stays out of the program", __LINE__);                    \
    }

OWN(json_object)
OWN(json_object_get)
OWN(json_string)
OWN(json_delete)
OWN(dwarf_begin_elf)
OWN(dwfl_begin)
OWN(elf_begin)

int main(int argc, char **argv)
{
    CHECK(environ);
    MPI_Init(&argc, &argv);
    MPI_Barrier(WORLD); /* @barrier */
    return MPI_Finalize();
}
