#include "libmpiprof/backend/datatype.h"

#include "common/core/alternate_stack.h"

_Atomic uint64_t type_cache[1 << TYPE_CACHE_BITS];

uint64_t datatype_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    REAL(Type_size_x)(type, &size);
    return size < 0 ? 0 : (uint64_t)size;
}

static uint64_t ask_and_keep(MPI_Datatype type)
{
    uint64_t size = datatype_ask_size(type);
    /* A predefined type keeps its slot, so that two busy types do not take it by turns. */
    uint64_t cached = atomic_load_explicit(datatype_slot(type), memory_order_relaxed);
    if (cached % (1 << TYPE_SIZE_BITS) == 0) {
        bool keeps_size = size >> TYPE_SIZE_BITS == 0 && abi_type_is_predefined(type);
        *datatype_slot(type) = HANDLE_KEY(type) << TYPE_SIZE_BITS | (keeps_size ? size : 0);
    }
    return size;
}

struct size_query {
    MPI_Datatype type;
    uint64_t size;
};

static void run_query(void *argument)
{
    struct size_query *query = argument;
    query->size = ask_and_keep(query->type);
}

uint64_t datatype_learn_size(MPI_Datatype type)
{
    if (atomic_load_explicit(datatype_slot(type), memory_order_relaxed))
        return ask_and_keep(type);
    /* A first call may make the loader bind symbols, which takes 3 KiB of stack. */
    struct size_query query = {.type = type};
    alternate_stack_run_quick(run_query, &query);
    return query.size;
}
