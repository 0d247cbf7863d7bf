/* Gives Python frames their places, and records each place's function, file and line. A cache that
 * takes no lock serves an instruction that has been seen before. Async-signal-safe; keeps errno. */
#ifndef MPIPROF_SOURCES_PYTHON_PLACES_H
#define MPIPROF_SOURCES_PYTHON_PLACES_H

#include "common/base/table.h"
#include "common/sources/python/files.h"
#include "common/sources/python/objects.h"

/* In one process. Further ones share a place. */
enum { MOST_PYTHON_FILES = 2048, MOST_PYTHON_LINES = 32768 };

/* An entry has the upper bits of a key, above a number that is not 0. */
enum { CACHE_SETS = 4096, CACHE_WAYS = 4, CACHE_NUMBER_MASK = 0xffff };

struct python_places {
    _Atomic uint64_t cache[CACHE_SETS][CACHE_WAYS];
    /* By a line's number. The address of a place stands in for it: see module_set_stand_ins(). */
    struct place places[MOST_PYTHON_LINES];
    const struct loaded_code *files[MOST_PYTHON_LINES];
};

/* NULL until it is first needed. */
extern struct python_places *_Atomic python_places __attribute__((visibility("hidden")));

ALWAYS_INLINE uint64_t python_key(uint64_t key, uint64_t word)
{
    key = (key ^ word) * GOLDEN_MULTIPLIER;
    return key ^ key >> 32;
}

/* 0 if the key is absent. */
ALWAYS_INLINE unsigned python_cache_find(uint64_t key)
{
    struct python_places *places = atomic_load_explicit(&python_places, memory_order_acquire);
    for (int way = 0; LIKELY(places) && way < CACHE_WAYS; way++) {
        uint64_t entry =
            atomic_load_explicit(&places->cache[key % CACHE_SETS][way], memory_order_acquire);
        if (LIKELY((entry ^ key) <= CACHE_NUMBER_MASK))
            return entry & CACHE_NUMBER_MASK;
    }
    return 0;
}

/* For what the cache lacks. */
COLD unsigned python_learn_kind(struct python_walk *walk, struct python_frame frame, uint64_t key);
COLD unsigned python_learn_line(struct python_walk *walk, struct python_frame frame, uint64_t key);

/* What the next two take. 0 if the frame cannot be read. */
ALWAYS_INLINE uint64_t python_file_key(struct python_walk *walk, const struct python_frame *frame)
{
    uint64_t hash = python_hash(walk, frame->file, python_hash_string);
    return python_key(0, hash);
}

/* Records nothing. 0 if the frame cannot be read. */
ALWAYS_INLINE enum python_file_kind
python_kind_of(struct python_walk *walk, const struct python_frame *frame, uint64_t file_key)
{
    unsigned kind = python_cache_find(file_key);
    return LIKELY(kind) ? kind : python_learn_kind(walk, *frame, file_key);
}

/* The number of the frame's line in `python_places`. 0 if the frame cannot be read. */
ALWAYS_INLINE unsigned python_line_number(struct python_walk *walk,
                                          const struct python_frame *frame, uint64_t file_key)
{
    uint64_t name = python_hash(walk, frame->name, python_hash_string);
    uint64_t table = python_hash(walk, frame->line_table, python_hash_line_table);
    if (UNLIKELY(!file_key || !name || !table))
        return 0;
    uint64_t position = (uint64_t)frame->first_line << 32 | (uint32_t)frame->offset;
    uint64_t key = python_key(python_key(file_key + position, name), table);
    unsigned number = python_cache_find(key);
    return LIKELY(number) ? number : python_learn_line(walk, *frame, key);
}

/* The number of a place in the interpreter's own module, for its work outside any script: starting,
 * compiling the script, shutting down. 0 if there is no room. */
unsigned python_line_outside_scripts(struct interpreter *python);

/* As the process starts to record. */
void python_places_open(void);

#endif
