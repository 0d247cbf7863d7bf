#include "common/sources/samples/call_stack.h"

#include "common/base/hash.h"
#include "common/core/thread.h"
#include "common/sources/python/stacks.h"

#include <sys/auxv.h>

/* A JSON reader that holds numbers as doubles keeps this many. */
enum { STACK_ID_BITS = 53 };

static enum code_owner owner_at(const struct call_stack *stack, size_t index)
{
    const struct loaded_code *code = stack->frames[index].code;
    return code ? code->owner : OWNER_PROGRAM;
}

void call_stack_collect(struct call_stack *stack, struct walk *walk, enum walk_reach reach)
{
    stack->inner = stack->outer = 0;
    uintptr_t bottoms[MOST_FRAMES];
    bool is_far_enough;
    do {
        bottoms[stack->outer] = walk->registers.values[REGISTER_SP];
        stack->frames[stack->outer++] = walk->frame;
        is_far_enough = reach == REACH_ONE_FRAME || stack->outer == MOST_FRAMES;
    } while (!is_far_enough && walk_next(walk));
    _Static_assert((int)MOST_FRAMES == MOST_PYTHON_FRAMES, "the frames are changed in place");
    if (reach != REACH_ONE_FRAME)
        stack->outer = python_add_frames(walk, stack->frames, bottoms, stack->outer);
    stack->is_complete = walk->is_complete;
}

static bool is_in_vdso(const struct walk_frame *frame)
{
    return frame->code && frame->code->start == getauxval(AT_SYSINFO_EHDR);
}

enum code_owner call_stack_owner(const struct call_stack *stack)
{
    size_t caller = stack->inner;
    /* Under a wrapper of libc, it is the wrapper's caller that matters. */
    while (caller + 1 < stack->outer &&
           (owner_at(stack, caller) == OWNER_SYSTEM ||
            (caller > stack->inner && owner_at(stack, caller) == OWNER_FRONT)))
        caller++;
    enum code_owner owner = owner_at(stack, caller);
    /* A parallel body that ends with a tail call into a library leaves no frame, so the caller
     * seems to be whoever ran the body: the OpenMP runtime or, with libgomp, our wrapper. libgomp
     * itself calls the vDSO for omp_get_wtime(). */
    bool may_be_programs = owner == OWNER_RELAY || (this_thread && owner == OWNER_OPENMP) ||
                           (owner == OWNER_LIBGOMP && is_in_vdso(&stack->frames[stack->inner]));
    if (caller > stack->inner && may_be_programs)
        return OWNER_SYSTEM;
    return owner == OWNER_LIBGOMP ? OWNER_OPENMP : owner;
}

bool call_stack_has_owner(const struct call_stack *stack, enum code_owner owner)
{
    size_t index = stack->inner;
    while (index < stack->outer && owner_at(stack, index) != owner)
        index++;
    return index < stack->outer;
}

void call_stack_end_at_call(struct call_stack *stack, bool of_mpi)
{
    /* An MPI is many libraries under many names, but all that it runs lies inside our wrapper. */
    size_t wrapper = stack->outer;
    for (size_t index = 0; of_mpi && index < stack->outer; index++)
        if (owner_at(stack, index) == OWNER_MPI_WRAPPERS)
            wrapper = index;
    if (of_mpi)
        stack->inner = wrapper;
    while (stack->inner < stack->outer && owner_at(stack, stack->inner) != OWNER_PROGRAM)
        stack->inner++;
}

void call_stack_drop_start(struct call_stack *stack)
{
    if (!stack->is_complete || stack->inner == stack->outer)
        return;
    /* The first frame, _start, is the program's in name only. */
    stack->outer -= stack->outer - stack->inner > 1;
    while (stack->outer - stack->inner > 1 && owner_at(stack, stack->outer - 1) != OWNER_PROGRAM)
        stack->outer--;
}

static struct frame_record frame_under(uint64_t caller, struct walk_frame frame)
{
    struct place place = {0};
    if (frame.code)
        place = (struct place){frame.address - frame.code->bias, frame.code->module};
    uint64_t hash =
        hash_add(hash_add(caller, frame.code ? frame.code->module_hash : 0), place.offset);
    return (struct frame_record){hash >> (64 - STACK_ID_BITS) | 1, caller, place};
}

struct frame_record call_stack_store(const struct call_stack *stack, struct frame_record root,
                                     struct sample_store *store)
{
    struct frame_record last = root;
    for (size_t index = stack->outer + !stack->is_complete; index-- > stack->inner;) {
        bool is_gap = index == stack->outer;
        if (!is_gap && owner_at(stack, index) > OWNER_SYSTEM)
            continue;
        if (last.stack != NO_STACK && !store_frame(store, &last))
            return (struct frame_record){0};
        last = frame_under(last.stack, is_gap ? (struct walk_frame){0} : stack->frames[index]);
    }
    return last;
}
