#include "common/sources/python/sites.h"

#include "common/base/system_library.h"
#include "common/core/module.h"
#include "common/sources/python/places.h"
#include "common/sources/python/recent_sites.h"

#include <string.h>

enum { MOST_STEPS = 1024 };

bool python_makes_mpi_calls(const char *path, uintptr_t address)
{
    /* A binding that ends with a jump to MPI seems to be the interpreter. */
    if (!python_is_mpi_binding(path) && !is_python_binary(path))
        return false;
    python_find();
    const struct loaded_code *code = code_map_find(address, NULL);
    if (python_interpreter && code && strstr(path, "/mpi4py/"))
        python_set_mpi4py_code(code->start, code->end);
    return python_interpreter != NULL;
}

bool python_makes_io_calls(const struct loaded_code *code)
{
    return python_part_of(code) != PART_NONE && python_interpreter;
}

struct found_line {
    unsigned number; /* 0 if no Python code runs */
    bool is_innermost;
};

/* Where no frame is of the wanted kind: the innermost of the best kind outside all imports, so that
 * an import's many calls have one site. With nothing outside, the interpreter is starting.
 *
 * Generated code will do if it makes the call itself. Otherwise it is most often a wrapper, so only
 * its outermost frame is of any use. */
static struct found_line find_line(struct python_walk *walk, uintptr_t thread,
                                   enum python_file_kind wanted)
{
    if (!thread || !python_walk_begin(walk, thread))
        return (struct found_line){0};
    struct python_frame best = {0};
    enum python_file_kind best_kind = 0;
    uint64_t best_key = 0;
    int steps = 0;
    for (; best_kind < wanted && walk->next && steps < MOST_STEPS; steps++) {
        struct python_frame frame;
        enum python_step step = python_walk_next(walk, &frame);
        if (step == FRAME_IS_BROKEN)
            return (struct found_line){0};
        if (step == FRAME_IS_INTERNAL)
            continue;
        uint64_t file_key = python_file_key(walk, &frame);
        enum python_file_kind kind = python_kind_of(walk, &frame, file_key);
        if (kind == FILE_GENERATED && steps == 0)
            kind = FILE_USERS;
        if (kind > best_kind || kind == FILE_IMPORT || kind == FILE_GENERATED) {
            best = frame;
            best_kind = kind;
            best_key = file_key;
        }
    }
    return (struct found_line){best_kind > FILE_IMPORT ? python_line_number(walk, &best, best_key)
                                                       : 0,
                               steps == 1 && best_kind >= wanted};
}

static const char *address_of(unsigned line)
{
    return (const char *)&python_places->places[line] + 1;
}

static COLD const char *site_outside_scripts(const char *return_address)
{
    struct interpreter *python = python_interpreter;
    bool is_interpreters =
        python && (python->is_finalizing() || ((uintptr_t)return_address > python->code->start &&
                                               (uintptr_t)return_address <= python->code->end));
    unsigned line =
        is_interpreters && !python->is_in_host ? python_line_outside_scripts(python) : 0;
    return line ? address_of(line) : return_address - 1;
}

const void *python_site_of_mpi_call(const void *return_address)
{
    python_note_call(return_address);
    const void *recent = python_take_noted_site(return_address);
    struct interpreter *python = python_interpreter;
    if (recent || !python || !python_may_read_own_frames(python))
        return recent ? recent : site_outside_scripts(return_address);
    /* The thread's own frames are at rest, and it may not use MPI while the process ends. */
    struct python_walk walk;
    python_walk_init(&walk, python, ACCESS_DIRECT, ACCESS_DIRECT);
    struct found_line line = find_line(&walk, python->own_thread(), FILE_PACKAGE);
    if (!line.number)
        return site_outside_scripts(return_address);
    if (line.is_innermost)
        python_remember_site(address_of(line.number));
    return address_of(line.number);
}

/* With the GIL held, this may be a signal's handler that finds a frame half built. */
ALWAYS_INLINE void init_for_io(struct python_walk *walk, struct interpreter *python,
                               uintptr_t thread)
{
    bool is_at_rest = !thread || python->running_thread() != thread;
    python_walk_init_own(walk, python, is_at_rest ? ACCESS_DIRECT : ACCESS_CHECKED);
}

uintptr_t python_site_of_io_call(uintptr_t return_address)
{
    struct interpreter *python = python_interpreter;
    unsigned line = 0;
    if (python && python_may_read_own_frames(python)) {
        uintptr_t thread = python->own_thread();
        struct python_walk walk;
        init_for_io(&walk, python, thread);
        line = find_line(&walk, thread, FILE_USERS).number;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (uintptr_t)(line ? address_of(line)
                            : site_outside_scripts((const char *)return_address));
}

static NOT_INLINE uint64_t hash_frames(struct interpreter *python, bool of_mpi)
{
    enum { MOST_HASHED = 64 };
    uintptr_t thread = python->own_thread();
    struct python_walk walk;
    if (of_mpi)
        python_walk_init(&walk, python, ACCESS_DIRECT, ACCESS_DIRECT);
    else
        init_for_io(&walk, python, thread);
    if (!thread || !python_walk_begin(&walk, thread))
        return 0;
    uint64_t hash = 0;
    for (int steps = 0; walk.next; steps++) {
        struct python_frame frame;
        enum python_step step = python_walk_next(&walk, &frame);
        if (step == FRAME_IS_BROKEN || steps == MOST_HASHED)
            return 0;
        if (step != FRAME_HAS_CODE)
            continue;
        unsigned line = python_line_number(&walk, &frame, python_file_key(&walk, &frame));
        if (!line)
            return 0;
        hash = python_key(hash, line);
    }
    return hash;
}

uint64_t python_hash_of_callers(bool of_mpi, uint32_t site_module)
{
    struct interpreter *python = python_interpreter;
    if (!python || !(module_is_script(site_module) || python_is_loaded(python)) ||
        !python_may_read_own_frames(python))
        return 0;
    return hash_frames(python, of_mpi);
}
