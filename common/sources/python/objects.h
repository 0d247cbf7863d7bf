/* Reads the strings and line tables of code objects. Async-signal-safe; keeps errno. */
#ifndef MPIPROF_SOURCES_PYTHON_OBJECTS_H
#define MPIPROF_SOURCES_PYTHON_OBJECTS_H

#include "common/sources/python/frames.h"

uint64_t python_hash_string(struct python_walk *walk, uintptr_t string);
uint64_t python_hash_line_table(struct python_walk *walk, uintptr_t table);

/* A hash of what an object holds, since its address may soon be another's. It is Python's own if
 * that has one, and otherwise comes from one of the functions above. 0 if it cannot be read. */
ALWAYS_INLINE uint64_t python_hash(struct python_walk *walk, uintptr_t object,
                                   uint64_t (*work_out)(struct python_walk *, uintptr_t))
{
    uint64_t room;
    const char *hash =
        python_view(&walk->memory, walk->memory.objects, object + OBJECT_HASH, sizeof room, &room);
    if (UNLIKELY(!hash))
        return 0;
    return word_at(hash) == NO_HASH ? work_out(walk, object) : word_at(hash) | 1;
}

/* As UTF-8, cut between characters to fit. False if it cannot be read. */
bool python_read_string(struct python_walk *walk, uintptr_t string, char *text, size_t size);

/* The line of the frame's instruction, or of the last before it that has one. 0 if it cannot be
 * read. */
uint32_t python_line_of(struct python_walk *walk, const struct python_frame *frame);

#endif
