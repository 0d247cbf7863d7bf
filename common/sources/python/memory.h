/* Reads the interpreter's memory without faulting. Async-signal-safe; keeps errno. */
#ifndef MPIPROF_SOURCES_PYTHON_MEMORY_H
#define MPIPROF_SOURCES_PYTHON_MEMORY_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

enum python_access {
    ACCESS_DIRECT,  /* the pointers are sound, and stay so */
    ACCESS_CHECKED, /* they may be wild, but no other thread frees what they lead to */
    ACCESS_COPIED,  /* one may, so the kernel copies it */
};

enum { REMEMBERED_PAGES = 48 };

/* For one walk. Set `checks` to 0. */
struct python_memory {
    enum python_access state;   /* the thread's */
    enum python_access objects; /* frames, code objects, and their strings */
    unsigned checks;
    uintptr_t readable[REMEMBERED_PAGES];
};

const char *python_view_carefully(struct python_memory *memory, enum python_access access,
                                  uintptr_t address, size_t bytes, void *room);

/* The bytes at an address, either in place or in `room`. At most a page. NULL if they cannot be
 * read. */
ALWAYS_INLINE const char *python_view(struct python_memory *memory, enum python_access access,
                                      uintptr_t address, size_t bytes, void *room)
{
    return LIKELY(access == ACCESS_DIRECT)
               ? (const char *)address // NOLINT(performance-no-int-to-ptr)
               : python_view_carefully(memory, access, address, bytes, room);
}

/* These read a view. They are out of the sanitizers' sight, as it may show freed memory. */
#define DEFINE_LOAD(name, type)                                                                    \
    __attribute__((no_sanitize("address", "thread"))) static inline type name(const char *view)    \
    {                                                                                              \
        typedef type unaligned __attribute__((aligned(1), may_alias));                             \
        return *(const unaligned *)view;                                                           \
    }
DEFINE_LOAD(word_at, uint64_t)
DEFINE_LOAD(int_at, int32_t)
DEFINE_LOAD(byte_at, uint8_t)
#undef DEFINE_LOAD

/* A word of anything but the walker's own thread state. False if it cannot be read. */
ALWAYS_INLINE bool python_read_link(struct python_memory *memory, uintptr_t address,
                                    uintptr_t *link)
{
    uintptr_t room;
    const char *view = python_view(memory, memory->objects, address, sizeof room, &room);
    *link = view ? word_at(view) : 0;
    return view != NULL;
}

/* Steps through the data of an object. */
struct python_bytes {
    struct python_memory *memory;
    uintptr_t next, end;
    const char *view;
    size_t left_in_view;
    char room[256];
};

void python_bytes_begin(struct python_bytes *bytes, struct python_memory *memory, uintptr_t start,
                        size_t count);

/* -1 past the end, and where they cannot be read. */
int python_bytes_next(struct python_bytes *bytes);

#endif
