/* The wrappers of Fortran bindings. Each notes the function and the program's return address and
 * calls the MPI's binding, which converts handles and sentinels and calls C. The C wrapper finds
 * the note and does the counting, so the rules never see a Fortran argument.
 *
 * wrap_fortran() serves any binding. A function that can be hot also has a generated wrapper, which
 * passes on fewer words. That serves the first of its bindings that the program calls. */
#ifndef MPIPROF_BACKEND_FORTRAN_H
#define MPIPROF_BACKEND_FORTRAN_H

#include "common/core/thread.h"
#include "libmpiprof/backend/call_context.h"

fortran_entry wrap_fortran;

#define FORTRAN_ARGUMENT(number) a##number
#define FORTRAN_ARGUMENTS(binding, return_address)                                                 \
    FORTRAN_LIST(FORTRAN_ARGUMENT, (mpi_word)(binding), return_address)

/* For a call that binding_enter() has refused. It has the binding's address for a symbol. */
fortran_entry binding_call_generally;

COLD void binding_count_untimed(void);

ALWAYS_INLINE void binding_note(struct call_frame *frame, enum mpi_function function,
                                const void *return_address)
{
    call_frame_push(frame);
    call_context.binding_frame = frame;
    call_context.awaited = (uint16_t)(function + 1);
    call_context.fortran_return_address = return_address;
}

/* False means that nothing was done. */
ALWAYS_INLINE bool binding_enter(struct call_frame *frame, const struct fortran_binding *binding,
                                 enum mpi_function function, const void *return_address)
{
    if (UNLIKELY(call_context.frame || !this_thread ||
                 !__atomic_load_n(&binding->reaches_c, __ATOMIC_RELAXED)))
        return false;
    binding_note(frame, function, return_address);
    return true;
}

ALWAYS_INLINE void binding_leave(void)
{
    call_context.frame = call_context.binding_frame = NULL;
    if (UNLIKELY(call_context.awaited))
        binding_count_untimed();
}

#endif
