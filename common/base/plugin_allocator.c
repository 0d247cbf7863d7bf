/* Linked into each plug-in that is loaded in isolation. It and its libraries would otherwise
 * allocate with libc's own functions, and exchange that memory with a libc that uses the program's.
 */
#include "common/base/plugin.h"

#include <malloc.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define FORWARD(type, name, parameters, arguments)                                                 \
    EXPORTED type name parameters                                                                  \
    {                                                                                              \
        return program_symbols.name arguments;                                                     \
    }

FORWARD(void *, malloc, (size_t bytes), (bytes))
FORWARD(void *, calloc, (size_t count, size_t bytes), (count, bytes))
FORWARD(void *, realloc, (void *memory, size_t bytes), (memory, bytes))
FORWARD(void, free, (void *memory), (memory))
FORWARD(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
FORWARD(void *, memalign, (size_t alignment, size_t bytes), (alignment, bytes))
FORWARD(int, posix_memalign, (void **memory, size_t alignment, size_t bytes),
        (memory, alignment, bytes))
FORWARD(size_t, malloc_usable_size, (void *memory), (memory))
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
