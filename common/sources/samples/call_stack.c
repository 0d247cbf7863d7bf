#include "common/sources/samples/call_stack.h"

#include "common/core/thread.h"
#include "common/sources/python/stacks.h"
#include "common/sources/samples/stacks.h"

#include <sys/auxv.h>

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

/* The innermost frame that is not a system library's. */
static size_t caller_of_system(const struct call_stack *stack)
{
    size_t caller = stack->inner;
    /* Under a wrapper of libc, it is the wrapper's caller that matters. */
    while (caller + 1 < stack->outer &&
           (owner_at(stack, caller) == OWNER_SYSTEM ||
            (caller > stack->inner && owner_at(stack, caller) == OWNER_FRONT)))
        caller++;
    return caller;
}

enum code_owner call_stack_owner(const struct call_stack *stack)
{
    size_t caller = caller_of_system(stack);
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

const void *call_stack_openmp_call(const struct call_stack *stack)
{
    size_t first = caller_of_system(stack), caller = first;
    while (caller < stack->outer &&
           (owner_at(stack, caller) == OWNER_LIBGOMP || owner_at(stack, caller) == OWNER_OPENMP))
        caller++;
    bool is_found = caller > first && caller < stack->outer;
    return is_found ? (const void *)(stack->frames[caller].address + 1) : NULL;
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

static struct place place_of_frame(struct walk_frame frame)
{
    return frame.code ? (struct place){frame.address - frame.code->bias, frame.code->module}
                      : (struct place){0};
}

bool call_stack_end_at_place(struct call_stack *stack, struct place place)
{
    for (size_t index = stack->inner; place.module && index < stack->outer; index++) {
        struct place found = place_of_frame(stack->frames[index]);
        if (found.module == place.module && found.offset == place.offset) {
            stack->inner = index;
            return true;
        }
    }
    return false;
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
    struct place place = place_of_frame(frame);
    uint64_t module_hash = frame.code ? frame.code->module_hash : 0;
    return (struct frame_record){stack_id(caller, module_hash, place.offset), caller, place};
}

/* The frames that a profile keeps of a stack, the outermost first. */
struct kept_frames {
    size_t count;
    const struct walk_frame *frames[MOST_FRAMES + 1];
};

/* Stands for frames that are missing. */
static const struct walk_frame gap;

/* The position of the last kept frame that is the same, or else the count. */
static size_t find_kept(const struct kept_frames *kept, const struct walk_frame *frame)
{
    for (size_t index = kept->count; index-- > 0;)
        if (kept->frames[index]->address == frame->address &&
            kept->frames[index]->code == frame->code)
            return index;
    return kept->count;
}

/* Recursion would make a stack for each depth and each sequence of branches. So a round of it is
 * left out if all its frames occur further out. Every line's total stays as it was. */
static void choose_frames(const struct call_stack *stack, struct kept_frames *kept)
{
    enum { FILTER_WORDS = 16, WORD_BITS = 64 };
    uint64_t seen[FILTER_WORDS] = {0};
    size_t last_new = 0;
    kept->count = 0;
    if (!stack->is_complete)
        kept->frames[kept->count++] = &gap;
    for (size_t index = stack->outer; index-- > stack->inner;) {
        if (owner_at(stack, index) > OWNER_SYSTEM)
            continue;
        const struct walk_frame *frame = &stack->frames[index];
        uint32_t hash = table_hash(frame->address);
        uint64_t *word = &seen[hash / WORD_BITS % FILTER_WORDS];
        uint64_t bit = UINT64_C(1) << hash % WORD_BITS;
        size_t earlier = *word & bit ? find_kept(kept, frame) : kept->count;
        *word |= bit;
        if (earlier == kept->count)
            last_new = earlier;
        else if (earlier >= last_new)
            kept->count = earlier;
        kept->frames[kept->count++] = frame;
    }
}

/* The frame, under a gap that hangs under a stack which is stored. */
static struct frame_record store_after_gap(uint64_t caller, struct walk_frame frame,
                                           struct sample_store *store)
{
    struct frame_record missing = frame_under(caller, gap);
    if (!store_frame(store, &missing) && caller != NO_STACK)
        return store_after_gap(NO_STACK, frame, store);
    return store_has_frame(store, missing.stack) ? frame_under(missing.stack, frame)
                                                 : frame_under(NO_STACK, frame);
}

struct frame_record call_stack_store(const struct call_stack *stack, struct frame_record root,
                                     struct sample_store *store)
{
    struct kept_frames kept;
    choose_frames(stack, &kept);
    if (kept.count == 0)
        return root;
    /* callers[n] is the stack that called frame n. One that is stored has its callers stored. */
    uint64_t callers[MOST_FRAMES + 1];
    size_t last = kept.count - 1;
    callers[0] = root.stack;
    for (size_t index = 0; index < last; index++)
        callers[index + 1] = frame_under(callers[index], *kept.frames[index]).stack;
    size_t stored = last;
    while (stored > 0 && !store_has_frame(store, callers[stored]))
        stored--;
    for (; stored < last && !store_is_crowded(store); stored++) {
        struct frame_record frame = frame_under(callers[stored], *kept.frames[stored]);
        if (!store_frame(store, &frame))
            break;
    }
    return stored < last ? store_after_gap(callers[stored], *kept.frames[last], store)
                         : frame_under(callers[last], *kept.frames[last]);
}

struct frame_record call_stack_store_innermost(const struct call_stack *stack,
                                               struct sample_store *store)
{
    for (size_t index = stack->inner; index < stack->outer; index++)
        if (owner_at(stack, index) <= OWNER_SYSTEM)
            return store_after_gap(NO_STACK, stack->frames[index], store);
    return (struct frame_record){0};
}
