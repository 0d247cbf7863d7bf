#include "common/sources/python/sites.h"

#include "common/core/thread.h"
#include "common/sources/python/places.h"

enum { MOST_STEPS = 1024 };

bool python_makes_mpi_calls(const char *path)
{
    if (!python_is_mpi_binding(path))
        return false;
    python_find();
    return python_interpreter != NULL;
}

bool python_makes_io_calls(const struct loaded_code *code)
{
    return python_part_of(code) != PART_NONE && python_interpreter;
}

/* Where no frame is of the wanted kind: the innermost of the best kind outside all imports, so that
 * an import's many calls have one site. With nothing outside, it is the outermost frame. */
static NOT_INLINE unsigned search_outwards(struct python_walk *walk, struct python_frame best,
                                           enum python_file_kind best_kind,
                                           enum python_file_kind wanted)
{
    for (int steps = 0; best_kind < wanted && walk->next && steps < MOST_STEPS; steps++) {
        struct python_frame frame;
        enum python_step step = python_walk_next(walk, &frame);
        if (step == FRAME_IS_BROKEN)
            return 0;
        enum python_file_kind kind =
            step == FRAME_HAS_CODE ? python_kind_of(walk, &frame, python_file_key(walk, &frame))
                                   : 0;
        if (kind > best_kind || kind == FILE_IMPORT) {
            best = frame;
            best_kind = kind;
        }
    }
    return best_kind ? python_line_number(walk, &best, python_file_key(walk, &best)) : 0;
}

ALWAYS_INLINE uintptr_t find_site(struct python_walk *walk, uintptr_t thread,
                                  enum python_file_kind wanted, uintptr_t return_address)
{
    struct python_frame frame = {0};
    enum python_step step = thread && python_walk_begin(walk, thread) && walk->next
                                ? python_walk_next(walk, &frame)
                                : FRAME_IS_BROKEN;
    if (UNLIKELY(step == FRAME_IS_BROKEN))
        return return_address - 1;
    uint64_t file_key = step == FRAME_HAS_CODE ? python_file_key(walk, &frame) : 0;
    enum python_file_kind kind = file_key ? python_kind_of(walk, &frame, file_key) : 0;
    unsigned line = LIKELY(kind >= wanted) ? python_line_number(walk, &frame, file_key)
                                           : search_outwards(walk, frame, kind, wanted);
    return LIKELY(line) ? (uintptr_t)&python_places->places[line] + 1 : return_address - 1;
}

const void *python_site_of_mpi_call(const void *return_address)
{
    struct interpreter *python = python_interpreter;
    if (UNLIKELY(!python || (!python_is_main_thread() && python->is_finalizing())))
        return (const char *)return_address - 1;
    /* The thread's own frames are at rest, and it may not use MPI while the process ends. */
    struct python_walk walk;
    python_walk_init(&walk, python, ACCESS_DIRECT, ACCESS_DIRECT);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const void *)find_site(&walk, python->own_thread(), FILE_PACKAGE,
                                   (uintptr_t)return_address);
}

uintptr_t python_site_of_io_call(uintptr_t return_address)
{
    struct interpreter *python = python_interpreter;
    if (!python || (!python_is_main_thread() && python->is_finalizing()))
        return return_address - 1;
    uintptr_t thread = python->own_thread();
    /* With the GIL held, this may be a signal's handler that finds a frame half built. */
    enum python_access access =
        thread && python->running_thread() == thread ? ACCESS_CHECKED : ACCESS_DIRECT;
    struct python_walk walk;
    python_walk_init(&walk, python, python_is_main_thread() ? access : ACCESS_COPIED, access);
    return find_site(&walk, thread, FILE_USERS, return_address);
}
