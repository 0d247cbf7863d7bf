/* A program may count on getting the lowest free descriptor. But the profiler, working on one of
 * the program's threads, now and then holds that number for an instant: for a file under /proc, a
 * perf event or the state file. So the two take turns. A call of the program's that makes a
 * descriptor waits until the profiler has closed its own, and the profiler waits for such calls.
 *
 * A call may block for good, or be left by a jump. The kernel gives it its number as it starts, so
 * a turn lapses after 0.1 s. Everything here is async-signal-safe, and keeps errno. */
#ifndef MPIPROF_BASE_DESCRIPTOR_TURNS_H
#define MPIPROF_BASE_DESCRIPTOR_TURNS_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* Whether the calling thread's descriptors are others than the program's. It then needs no turn. */
extern FAST_THREAD_LOCAL bool thread_has_own_descriptors __attribute__((visibility("hidden")));

struct descriptor_turn {
    _Atomic uint64_t *slot; /* NULL if none was taken */
    uint64_t began_ns;
    bool is_clear; /* the other side has no turn */
};

/* For the profiler. Turns may nest. This one gives up waiting after 10 ms. */
struct descriptor_turn descriptor_turn_wait(void) CORE_SYMBOL(descriptor_turn_wait);

/* For work that can be put off unless `is_clear`. It never sleeps. */
struct descriptor_turn descriptor_turn_try(void) CORE_SYMBOL(descriptor_turn_try);

struct descriptor_turn descriptor_turn_for_program(void) CORE_SYMBOL(descriptor_turn_for_program);

/* Follows each of the three. */
void descriptor_turn_end(const struct descriptor_turn *turn) CORE_SYMBOL(descriptor_turn_end);

/* Declares `turn`, which ends with the block. */
#define DESCRIPTOR_TURN(how)                                                                       \
    __attribute__((cleanup(descriptor_turn_end), unused)) const struct descriptor_turn turn =      \
        descriptor_turn_##how()

#endif
