#include "common/sources/python/frames.h"

enum { MOST_THREADS = 4096 };

/* By its name, since a program that links the library may have moved PyCode_Type into itself. */
bool python_learn_code_type(struct python_walk *walk, uintptr_t type)
{
    static const char expected[] = "code";
    struct python_memory *memory = &walk->memory;
    uintptr_t room;
    const char *name =
        walk->python->code_type
            ? NULL
            : python_view_carefully(memory, ACCESS_COPIED, type + TYPE_NAME, sizeof room, &room);
    if (name)
        name = python_view_carefully(memory, ACCESS_COPIED, word_at(name), sizeof expected, &room);
    for (size_t index = 0; name && index < sizeof expected; index++)
        if (byte_at(name + index) != (uint8_t)expected[index])
            return false;
    if (name)
        walk->python->code_type = type;
    return type && type == walk->python->code_type;
}

uintptr_t python_thread_state(struct python_walk *walk, uintptr_t thread_id)
{
    const struct python_layout *layout = &walk->python->layout;
    uintptr_t interpreter = walk->python->main_interpreter(), thread = 0;
    if (interpreter)
        python_read_link(&walk->memory, interpreter + layout->interpreter_threads, &thread);
    for (int count = 0; thread && count < MOST_THREADS; count++) {
        char room[LARGEST_OFFSET + sizeof thread];
        const char *view = python_view(&walk->memory, walk->memory.state, thread,
                                       layout->thread_id + sizeof thread, room);
        if (!view)
            break;
        /* Until a new thread runs, its state has no frame, and may have its creator's id. */
        if (word_at(view + layout->thread_id) == thread_id && python_walk_begin(walk, thread) &&
            walk->next)
            return thread;
        thread = word_at(view + THREAD_NEXT);
    }
    return 0;
}
