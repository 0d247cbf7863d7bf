#include "libmpiprof/backend/datatype.h"

_Atomic uint64_t type_cache[TYPE_CACHE_SLOTS];

uint64_t datatype_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    REAL(Type_size_x)(type, &size);
    if (size < 0)
        return 0;
    /* A predefined type keeps its slot, so that two busy types do not take it by turns. */
    uint64_t cached = atomic_load_explicit(datatype_slot(type), memory_order_relaxed);
    if (cached % (1 << TYPE_SIZE_BITS) == 0 && datatype_cached_size(type) != 0) {
        bool keeps_size = size >> TYPE_SIZE_BITS == 0 && abi_type_is_predefined(type);
        *datatype_slot(type) = HANDLE_KEY(type) << TYPE_SIZE_BITS | (keeps_size ? size : 0);
    }
    return (uint64_t)size;
}
