/* The process's sleep records, and their stacks. Its functions allocate only by mapping memory, and
 * change errno. */
#ifndef MPIPROF_SOURCES_SLEEPS_SLEEP_STORE_H
#define MPIPROF_SOURCES_SLEEPS_SLEEP_STORE_H

#include "common/core/thread.h"
#include "common/sources/samples/call_stack.h"
#include "common/sources/sleeps/rows.h"

void sleep_store_open(void);

/* Around a walk and what it adds. False, with no need to leave, if the store is in use or held. */
bool sleep_store_enter(void);
void sleep_store_leave(void);

/* Between these two nobody has entered, so the monitor holds no lock of the loader's and adds no
 * record. They may nest, and are no cancellation points. */
void sleep_store_hold(void);
void sleep_store_release(void);

struct sleep_stack {
    struct call_stack frames;
    bool is_in_wait; /* of MPI or OpenMP, which the ledger knows only if the call is timed */
};

/* Too large for a stack. */
struct sleep_workspace {
    struct sleep_stack stack;
    struct walk_cache cache;
};

/* Takes the frames from the program's call outwards, of a walk that has begun. */
void sleep_stack_collect(struct sleep_stack *stack, struct walk *walk);

/* The record for a sleep of the thread. `stack` is NULL if it is unknown. NULL when out of memory.
 */
struct sleep_record *sleep_store_find(const struct thread *thread, enum thread_state state,
                                      enum sleep_reason reason, const struct sleep_stack *stack);

/* The record may be NULL. `is_chance` if the time is that of a first look at a sleep, and not
 * known to have been slept. */
void sleep_record_add(struct sleep_record *record, uint64_t ns, bool is_sure, bool is_chance);

/* Raises one sleep's part of the record's standard deviation. The record may be NULL. */
void sleep_record_raise_chance(struct sleep_record *record, uint64_t from_ns, uint64_t to_ns);

/* Any thread may call it. */
void sleep_store_reset(void);

#endif
