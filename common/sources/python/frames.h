/* Steps through a thread's Python frames, from the innermost. A sample may find the innermost half
 * built, so nothing that is read is taken on trust. Async-signal-safe; keeps errno. */
#ifndef MPIPROF_SOURCES_PYTHON_FRAMES_H
#define MPIPROF_SOURCES_PYTHON_FRAMES_H

#include "common/core/thread.h"
#include "common/sources/python/interpreter.h"
#include "common/sources/python/memory.h"

/* The addresses are the interpreter's. */
struct python_frame {
    uintptr_t file, name, line_table;
    int32_t first_line;
    int32_t offset; /* in bytes, of its instruction; negative before the first */
};

struct python_walk {
    struct interpreter *python;
    uintptr_t next; /* 0 past the outermost */
    bool is_entry;  /* the last frame is the outermost that a call of the evaluation loop runs */
    struct python_memory memory;
};

ALWAYS_INLINE void python_walk_init(struct python_walk *walk, struct interpreter *python,
                                    enum python_access state, enum python_access objects)
{
    walk->python = python;
    walk->memory.state = state;
    walk->memory.objects = objects;
    walk->memory.checks = 0;
}

/* A word of a thread's state. A copy is sound if the interpreter had still not begun to end. */
ALWAYS_INLINE bool python_read_state(struct python_walk *walk, uintptr_t address, uintptr_t *link)
{
    uintptr_t room;
    struct python_memory *memory = &walk->memory;
    const char *view = python_view(memory, memory->state, address, sizeof room, &room);
    *link = view ? word_at(view) : 0;
    if (UNLIKELY(memory->state != memory->objects) && walk->python->is_finalizing())
        *link = 0;
    return view != NULL;
}

/* Starts at the innermost frame of a thread's state. False if that cannot be read. */
ALWAYS_INLINE bool python_walk_begin(struct python_walk *walk, uintptr_t thread)
{
    const struct python_layout *layout = &walk->python->layout;
    if (layout->thread_frame)
        return python_read_state(walk, thread + layout->thread_frame, &walk->next);
    uintptr_t c_frame;
    return python_read_state(walk, thread + layout->thread_c_frame, &c_frame) && c_frame &&
           python_read_link(&walk->memory, c_frame + layout->c_frame_frame, &walk->next);
}

/* For a type that is not yet known to be that of code objects. */
COLD bool python_learn_code_type(struct python_walk *walk, uintptr_t type);

enum python_step { FRAME_HAS_CODE, FRAME_IS_INTERNAL, FRAME_IS_BROKEN };

ALWAYS_INLINE enum python_step python_read_code(struct python_walk *walk, uintptr_t code,
                                                const char *instruction, struct python_frame *frame)
{
    enum { INSTRUCTION_BYTES = 2 };
    const struct python_layout *layout = &walk->python->layout;
    char room[LARGEST_OFFSET + sizeof code];
    const char *view = python_view(&walk->memory, walk->memory.objects, code,
                                   layout->code_line_table + sizeof code, room);
    if (UNLIKELY(!view))
        return FRAME_IS_BROKEN;
    uintptr_t type = word_at(view + OBJECT_TYPE);
    if (UNLIKELY(!type ||
                 type != atomic_load_explicit(&walk->python->code_type, memory_order_relaxed)) &&
        !python_learn_code_type(walk, type))
        return FRAME_IS_BROKEN;
    int64_t offset = (int64_t)int_at(instruction) * INSTRUCTION_BYTES;
    if (LIKELY(layout->code_bytecode)) {
        offset = (int64_t)(word_at(instruction) - code - layout->code_bytecode);
        if (UNLIKELY((uint64_t)offset / INSTRUCTION_BYTES >= word_at(view + OBJECT_LENGTH) &&
                     offset != -INSTRUCTION_BYTES))
            return FRAME_IS_BROKEN;
    }
    *frame =
        (struct python_frame){word_at(view + layout->code_file), word_at(view + layout->code_name),
                              word_at(view + layout->code_line_table),
                              int_at(view + layout->code_first_line), (int32_t)offset};
    /* From 3.13, a frame with no lines calls __init__ and checks its result. */
    return LIKELY(frame->first_line > 0) ? FRAME_HAS_CODE : FRAME_IS_INTERNAL;
}

/* Reads the frame at `walk->next`, which is not 0, and moves on. */
ALWAYS_INLINE enum python_step python_walk_next(struct python_walk *walk,
                                                struct python_frame *frame)
{
    const struct python_layout *layout = &walk->python->layout;
    char room[LARGEST_OFFSET + sizeof(uintptr_t)];
    const char *view =
        python_view(&walk->memory, walk->memory.objects, walk->next, layout->frame_bytes, room);
    if (UNLIKELY(!view))
        return FRAME_IS_BROKEN;
    walk->next = word_at(view + layout->frame_previous);
    uint8_t entry = byte_at(view + layout->frame_entry);
    if (walk->python->minor >= 12) {
        walk->is_entry = entry >= FIRST_NATIVE_OWNER;
        if (UNLIKELY(walk->is_entry))
            return FRAME_IS_INTERNAL;
    } else {
        walk->is_entry = walk->python->minor == 10 || entry;
    }
    return python_read_code(walk, word_at(view + layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS,
                            view + layout->frame_instruction, frame);
}

/* As the interpreter ends, this thread frees the state of any other that still runs, though not
 * its frames or their code. So only its own state is safe to read in place. */
ALWAYS_INLINE bool python_is_main_thread(void)
{
    return this_thread && this_thread->record->role == ROLE_MAIN;
}

ALWAYS_INLINE void python_walk_init_own(struct python_walk *walk, struct interpreter *python,
                                        enum python_access access)
{
    python_walk_init(walk, python, python_is_main_thread() ? access : ACCESS_COPIED, access);
}

ALWAYS_INLINE bool python_may_read_own_frames(const struct interpreter *python)
{
    return LIKELY(python_is_main_thread()) || !python->is_finalizing();
}

/* The state of another thread, by its pthread_t. 0 if it runs no Python. */
uintptr_t python_thread_state(struct python_walk *walk, uintptr_t thread_id);

#endif
