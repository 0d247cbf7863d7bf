/* The frames of a sample, and which of them a profile keeps: see struct stack_row. */
#ifndef MPIPROF_SOURCES_SAMPLES_CALL_STACK_H
#define MPIPROF_SOURCES_SAMPLES_CALL_STACK_H

#include "common/core/unwind/walk.h"
#include "common/sources/samples/store.h"

enum { MOST_FRAMES = 256 };

/* The frames from `inner` up to `outer` count, the innermost first. */
struct call_stack {
    size_t inner, outer;
    bool is_complete;
    struct walk_frame frames[MOST_FRAMES];
};

enum walk_reach { REACH_ONE_FRAME, REACH_THREAD_START };

/* Takes the frames of a walk that has begun. */
void call_stack_collect(struct call_stack *stack, struct walk *walk, enum walk_reach reach);

/* Whose work the innermost frame does. A system library's function works for its caller.
 * Any OpenMP runtime is OWNER_OPENMP. */
enum code_owner call_stack_owner(const struct call_stack *stack);

/* The return address of the call into an OpenMP runtime that the innermost frame works for. NULL if
 * there is none. It may be the call that opened the region, if the body ended in a tail call. */
const void *call_stack_openmp_call(const struct call_stack *stack);

bool call_stack_has_owner(const struct call_stack *stack, enum code_owner owner);

/* Keeps the frames outside the program's call of MPI, or of the OpenMP runtime. */
void call_stack_end_at_call(struct call_stack *stack, bool of_mpi);

/* Keeps the frames from the innermost one at that place. False if there is none. */
bool call_stack_end_at_place(struct call_stack *stack, struct place place);

/* Drops the frames that start a process or thread. */
void call_stack_drop_start(struct call_stack *stack);

/* Hangs the frames under `root`, which is empty or in some thread's store, and stores all but
 * the innermost, which it returns. A crowded store leaves out the callers that it does not know. */
struct frame_record call_stack_store(const struct call_stack *stack, struct frame_record root,
                                     struct sample_store *store);

/* The same with none of the callers. */
struct frame_record call_stack_store_innermost(const struct call_stack *stack,
                                               struct sample_store *store);

#endif
