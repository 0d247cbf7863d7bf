#include "common/base/program_symbols.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

const struct program_symbols program_symbols = {
    malloc,   calloc, realloc, free, aligned_alloc, memalign, posix_memalign, malloc_usable_size,
    &environ,
};
