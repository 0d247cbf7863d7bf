/* Each call of the evaluation loop keeps a structure in its native frame, which Python's frames
 * lead to. Its address tells which native frame runs them, so no function need be recognised, and
 * a loop that is stripped, split or made of tail calls is no different. */
#include "common/sources/python/stacks.h"

#include "common/core/thread.h"
#include "common/sources/python/places.h"

#include <string.h>

struct script_stack {
    size_t count;
    bool is_complete;
    struct {
        unsigned line;
        uintptr_t native; /* an address in the native frame that runs it; 0 for the next */
    } frames[MOST_PYTHON_FRAMES];
};

/* `c_frame` is that of the innermost frame, where the version has them. False if they are broken.
 */
static bool read_frames(struct python_walk *walk, uintptr_t c_frame, struct script_stack *stack)
{
    const struct python_layout *layout = &walk->python->layout;
    size_t placed = 0;
    stack->count = 0;
    for (int steps = 0; walk->next && stack->count < MOST_PYTHON_FRAMES; steps++) {
        uintptr_t address = walk->next;
        struct python_frame frame;
        enum python_step step = python_walk_next(walk, &frame);
        if (step == FRAME_IS_BROKEN || steps > 4 * MOST_PYTHON_FRAMES)
            return false;
        if (step == FRAME_HAS_CODE) {
            unsigned line = python_line_number(walk, &frame, python_file_key(walk, &frame));
            if (!line)
                return false;
            stack->frames[stack->count].line = line;
            stack->frames[stack->count++].native = 0;
        }
        if (!walk->is_entry)
            continue;
        bool has_entry_frames = walk->python->minor >= 12;
        while (placed < stack->count)
            stack->frames[placed++].native = has_entry_frames ? address : c_frame;
        if (!has_entry_frames && c_frame)
            python_read_link(&walk->memory, c_frame + layout->c_frame_previous, &c_frame);
    }
    stack->is_complete = !walk->next;
    return placed == stack->count || !stack->is_complete;
}

static bool read_stack(struct python_walk *walk, uintptr_t thread, struct script_stack *stack)
{
    const struct python_layout *layout = &walk->python->layout;
    uintptr_t c_frame = 0;
    if (layout->thread_c_frame)
        python_read_state(walk, thread + layout->thread_c_frame, &c_frame);
    if (python_walk_begin(walk, thread) && read_frames(walk, c_frame, stack) && stack->count)
        return true;
    /* 3.11 and 3.12 link a C frame before they fill it in. */
    return !layout->thread_frame &&
           python_read_link(&walk->memory, c_frame + layout->c_frame_previous, &c_frame) &&
           python_read_link(&walk->memory, c_frame + layout->c_frame_frame, &walk->next) &&
           read_frames(walk, c_frame, stack) && stack->count;
}

static uintptr_t find_thread(struct python_walk *walk, struct interpreter *python,
                             const struct stack_copy *copy)
{
    if (copy) {
        pthread_t id = __atomic_load_n(&copy->thread->handle, __ATOMIC_RELAXED);
        python_walk_init(walk, python, ACCESS_COPIED, ACCESS_COPIED);
        return python_thread_state(walk, id);
    }
    python_walk_init_own(walk, python, ACCESS_CHECKED);
    return python_may_read_own_frames(python) ? python->own_thread() : 0;
}

struct merge {
    const struct script_stack *script;
    size_t taken; /* of its frames */
    size_t count;
    bool overflows;
    struct walk_frame frames[MOST_PYTHON_FRAMES];
};

static void add(struct merge *merge, struct walk_frame frame)
{
    if (merge->count < MOST_PYTHON_FRAMES)
        merge->frames[merge->count++] = frame;
    else
        merge->overflows = true;
}

/* Those that a native frame between these addresses runs. Returns whether there were any. */
static bool add_script_frames(struct merge *merge, uintptr_t bottom, uintptr_t top)
{
    const struct python_places *places = python_places;
    size_t first = merge->taken;
    for (; merge->taken < merge->script->count; merge->taken++) {
        uintptr_t native = merge->script->frames[merge->taken].native;
        unsigned line = merge->script->frames[merge->taken].line;
        if (native && (native < bottom || native >= top))
            break;
        add(merge, (struct walk_frame){places->places[line].offset, places->files[line]});
    }
    return merge->taken > first;
}

static bool is_in(const struct walk_frame *frame, const struct interpreter *python)
{
    return frame->code && frame->code->module == python->code->module;
}

static bool is_left_out(const struct walk_frame *frame)
{
    enum python_part part = python_part_of(frame->code);
    return part == PART_INTERPRETER || part == PART_MPI_BINDING;
}

static size_t interleave(struct walk *walk, const struct interpreter *python,
                         const struct script_stack *script, struct walk_frame *frames,
                         const uintptr_t *bottoms, size_t count)
{
    struct merge merge;
    merge.script = script;
    merge.taken = merge.count = merge.overflows = 0;
    for (size_t index = 0; index < count - walk->is_complete; index++) {
        const struct walk_frame *frame = &frames[index];
        bool runs_script = index + 1 < count && is_in(frame, python) &&
                           add_script_frames(&merge, bottoms[index], bottoms[index + 1]);
        if (!runs_script && !is_left_out(frame))
            add(&merge, *frame);
    }
    /* The walk has ended early, as in compiled code with no unwind table, or on another stack. */
    if (merge.taken < script->count) {
        while (walk->is_complete && merge.count && merge.frames[merge.count - 1].code &&
               merge.frames[merge.count - 1].code->owner == OWNER_SYSTEM)
            merge.count--;
        add_script_frames(&merge, 0, UINTPTR_MAX);
        walk->is_complete = count < MOST_PYTHON_FRAMES;
    }
    walk->is_complete &= script->is_complete;
    if (walk->is_complete)
        add(&merge, (struct walk_frame){0});
    walk->is_complete &= !merge.overflows;
    memcpy(frames, merge.frames, merge.count * sizeof *frames);
    return merge.count;
}

/* `is_running` says that one of the frames is in the interpreter's module. */
static NOT_INLINE size_t add_frames(struct walk *walk, struct interpreter *python, bool is_running,
                                    struct walk_frame *frames, const uintptr_t *bottoms,
                                    size_t count)
{
    struct python_walk script_walk;
    struct script_stack script;
    uintptr_t thread = find_thread(&script_walk, python, walk->memory.copy);
    /* These frames are not in the copy, so its user must check that the thread slept on. */
    if (thread && walk->memory.copy)
        walk->memory.copy->has_moved = true;
    if (thread && read_stack(&script_walk, thread, &script))
        return interleave(walk, python, &script, frames, bottoms, count);
    if (!is_running || python->is_in_host)
        return count;
    script.count = script.is_complete = 1;
    script.frames[0].line = python_line_outside_scripts(python);
    script.frames[0].native = 0;
    return script.frames[0].line ? interleave(walk, python, &script, frames, bottoms, count)
                                 : count;
}

size_t python_add_frames(struct walk *walk, struct walk_frame *frames, const uintptr_t *bottoms,
                         size_t count)
{
    const struct loaded_code *last = NULL;
    bool has_interpreter = false;
    for (size_t index = 0; index < count && !has_interpreter; index++) {
        if (frames[index].code == last)
            continue;
        last = frames[index].code;
        python_part_of(last);
        const struct interpreter *python = python_interpreter;
        has_interpreter = python && is_in(&frames[index], python);
    }
    struct interpreter *python = python_interpreter;
    return python && (has_interpreter || python_is_loaded(python))
               ? add_frames(walk, python, has_interpreter, frames, bottoms, count)
               : count;
}
