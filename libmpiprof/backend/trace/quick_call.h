/* The quick way of a traced job. A quick wrapper turns all its calls down, and passes those that
 * communicate to a traced wrapper, which does the same with the trace's events added. */
#ifndef MPIPROF_BACKEND_TRACE_QUICK_CALL_H
#define MPIPROF_BACKEND_TRACE_QUICK_CALL_H

#include "common/core/control/control.h"
#include "common/sources/samples/own_stack.h"
#include "libmpiprof/backend/quick_call.h"

/* As quick_call_enter(). */
ALWAYS_INLINE bool traced_call_enter(struct call *call, struct call_frame *frame,
                                     enum mpi_function function, enum call_class call_class,
                                     const void *return_address)
{
    struct tracer *tracer = this_tracer();
    if (!tracer || tracer->is_busy || profiling_is_stopped || callers_are_exact ||
        !quick_call_begin(call, frame, function, call_class, return_address, true))
        return false;
    call->tracer = tracer;
    call->is_traced = true;
    call->awaiting_words = 0;
    trace_enter(tracer, call->site, call_site_word(tracer, call->site, function),
                class_is_sampled(call_class) ? clock_ticks() : call->start_ticks);
    return true;
}

ALWAYS_INLINE void traced_call_leave(struct call *call, enum call_class call_class)
{
    if (class_is_sampled(call_class))
        trace_leave(call->tracer, call->site, clock_ticks());
    quick_call_leave(call, call_class);
    if (!class_is_sampled(call_class))
        call_leave_trace(call, call->thread->record->returned_ticks);
}

#endif
