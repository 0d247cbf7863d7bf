/* Which MPI call, or Fortran binding, a thread is inside. */
#ifndef MPIPROF_BACKEND_CALL_CONTEXT_H
#define MPIPROF_BACKEND_CALL_CONTEXT_H

#include "common/base/plugin_locals.h"
#include "libmpiprof/backend/abi.h"

#include <stdatomic.h>
#include <stddef.h>

/* Lies on a wrapper's stack and points to itself, so that we can tell when it has been overwritten.
 */
struct call_frame {
    const struct call_frame *self;
};

/* What this thread is in the middle of. */
struct call_context {
    const struct call_frame *frame; /* of the innermost wrapper; NULL outside MPI */
    uint64_t nested_ticks;          /* spent in the calls that it has made in turn */
    uint64_t start_ticks;           /* of a quick call, once it has made one */
    const MPI_Status *own_statuses; /* see own_statuses.h */
    bool is_general;                /* the frame is that of a struct call */
    bool runs_callbacks;
    bool is_programs_work;
    bool is_pmpi; /* the call now being entered came as PMPI_X */

    /* A Fortran binding makes calls of its own around the one that the program asked for. */
    bool binding_is_nested;
    uint16_t awaited; /* the function that the binding stands for, plus one; 0 once it has come */
    const struct call_frame *binding_frame;
    const void *fortran_return_address;
};
PLUGIN_LOCAL(struct call_context, call_context, mpi_call_room);
_Static_assert(offsetof(struct call_context, frame) == 0, "see mpi_wrapper_frame_slot()");

/* The frame of a Fortran binding that may be inside another call. */
struct binding_call {
    struct call_frame frame;
    struct call_context outer;
};

/* Once the profiler has started, if it is not stopped, and keeps neither exact callers nor a trace.
 */
extern atomic_bool calls_may_be_quick __attribute__((visibility("hidden")));

ALWAYS_INLINE void call_frame_push(struct call_frame *frame)
{
    frame->self = frame;
    call_context.frame = frame;
}

ALWAYS_INLINE bool call_context_is_in_binding(void)
{
    return call_context.frame && call_context.frame == call_context.binding_frame;
}

/* Goes back to the outer call's context. `ticks` is the inner call's time, which is taken off the
 * outer one's. */
ALWAYS_INLINE void call_context_restore(const struct call_context *outer, uint64_t ticks)
{
    call_context = *outer;
    call_context.nested_ticks += ticks;
}

/* Whether a call of PMPI_X is to be wrapped: when a Fortran binding makes it on the program's
 * behalf, and when it starts or ends MPI with no wrapper of ours above it. */
ALWAYS_INLINE bool call_claims_pmpi(enum mpi_function counted_as)
{
    bool lifecycle = counted_as == FUNCTION_Init || counted_as == FUNCTION_Init_thread ||
                     counted_as == FUNCTION_Finalize;
    if (call_context.awaited != counted_as + 1 && (!lifecycle || call_context.frame))
        return false;
    call_context.is_pmpi = true;
    return true;
}

/* Where the call now being entered goes. */
ALWAYS_INLINE void *call_take_target(enum mpi_function function)
{
    void *const *targets = call_context.is_pmpi ? mpi_library.pmpi : mpi_library.next;
    call_context.is_pmpi = false;
    return targets[function];
}

/* As a call starts inside another. A quick call keeps its start time in a register, so this saves
 * it from the ledger, before the ledger switches again. */
void call_context_save_start(void);

/* Leaves every call that the thread is in. Their time so far counts as useful work. */
void call_context_clear(void);

/* Before a call with this frame starts: clears the context if its call was left in a way that
 * abandoned.c cannot see, as by setcontext(). */
void call_context_check(uintptr_t frame);

#endif
