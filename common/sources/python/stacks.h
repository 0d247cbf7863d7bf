/* Puts Python's frames into a native stack, in place of the interpreter's. */
#ifndef MPIPROF_SOURCES_PYTHON_STACKS_H
#define MPIPROF_SOURCES_PYTHON_STACKS_H

#include "common/core/unwind/walk.h"

enum { MOST_PYTHON_FRAMES = 256 };

/* `frames` holds `count` from the walk, the innermost first, and has room for MOST_PYTHON_FRAMES.
 * `bottoms` has their stack pointers. Returns how many there are now, and updates
 * `walk->is_complete`. A complete stack still ends in a frame that only starts the thread.
 * Async-signal-safe; changes errno. */
size_t python_add_frames(struct walk *walk, struct walk_frame *frames, const uintptr_t *bottoms,
                         size_t count);

#endif
