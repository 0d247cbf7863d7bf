/* Linked into each plug-in that is loaded in isolation. It and its libraries would otherwise
 * allocate with libc's own functions, and exchange that memory with a libc that uses the program's.
 */
#include "common/base/program_symbols.h"

#include <malloc.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED void *malloc(size_t bytes)
{
    return program_symbols.malloc(bytes);
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
    return program_symbols.calloc(count, bytes);
}

EXPORTED void *realloc(void *memory, size_t bytes)
{
    return program_symbols.realloc(memory, bytes);
}

EXPORTED void free(void *memory)
{
    program_symbols.free(memory);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    return program_symbols.aligned_alloc(alignment, bytes);
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    return program_symbols.memalign(alignment, bytes);
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    return program_symbols.posix_memalign(memory, alignment, bytes);
}

EXPORTED size_t malloc_usable_size(void *memory)
{
    return program_symbols.malloc_usable_size(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
