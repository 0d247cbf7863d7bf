#include "libmpiprof/backend/datatype.h"

#include "common/core/alternate_stack.h"

_Atomic uint64_t type_cache[TYPE_CACHE_SLOTS];

static uint64_t ask_size(MPI_Datatype type)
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

struct question {
    MPI_Datatype type;
    uint64_t size;
};

static void answer(void *asked)
{
    struct question *question = asked;
    question->size = ask_size(question->type);
}

uint64_t datatype_ask_size(MPI_Datatype type)
{
    if (atomic_load_explicit(datatype_slot(type), memory_order_relaxed))
        return ask_size(type);
    /* At the first such call, the loader may bind the MPI's own calls, which takes 3 KiB of stack.
     */
    struct question question = {.type = type};
    alternate_stack_run_quick(answer, &question);
    return question.size;
}
