/* The hot path: a call from a known site, in useful work, that is either always timed or left
 * untimed by sampled timing. A wrapper tries this first, and passes any other call to its general
 * form. Both then apply the same rule. Nothing here takes the call's address, so it stays in
 * registers. */
#ifndef MPIPROF_BACKEND_QUICK_CALL_H
#define MPIPROF_BACKEND_QUICK_CALL_H

#include "common/sources/python/recent_sites.h"
#include "libmpiprof/backend/call.h"

/* Finds the call's thread and site, and counts nothing. Inside another call, it accepts only the
 * one that a Fortran binding stands for. */
ALWAYS_INLINE bool quick_call_find_site(struct call *call, enum call_class call_class,
                                        const void *return_address, bool is_traced)
{
    if (UNLIKELY(call->in_binding)) {
        if (call_context.awaited != call->function + 1 || call_context.binding_is_nested)
            return false;
        return_address = call_context.fortran_return_address;
    }
    call->thread = this_thread;
    call->site_key = mpi_site_key(call->function, return_address);
    if (UNLIKELY(!call->thread ||
                 !(is_traced || atomic_load_explicit(&calls_may_be_quick, memory_order_relaxed))))
        return false;
    bool tends_to_repeat = call_class == CLASS_POLL || call_class == CLASS_QUERY;
    call->site = tends_to_repeat ? thread_find_record(call->thread, RECORD_MPI_SITE, call->site_key)
                                 : site_find(call->thread, RECORD_MPI_SITE, call->site_key);
    if (LIKELY(call->site))
        return true;
    /* mpi4py's own addresses are never sites. */
    const void *line = python_take_noted_site(return_address);
    call->site_key = mpi_site_key(call->function, line);
    call->site = line ? site_find(call->thread, RECORD_MPI_SITE, call->site_key) : NULL;
    return call->site != NULL;
}

ALWAYS_INLINE bool quick_call_begin(struct call *call, struct call_frame *frame,
                                    enum mpi_function function, enum call_class call_class,
                                    const void *return_address, bool is_traced)
{
    /* First, as reading the counter waits for the loads before it, while those after it overlap
     * with the MPI's own work. */
    uint64_t counter = class_is_sampled(call_class) ? 0
                       : is_traced                  ? tracer_of(this_thread)->refused_counter
                                                    : clock_counter();
    atomic_signal_fence(memory_order_seq_cst);
    call->function = function;
    call->in_binding = call_context.frame != NULL;
    if (UNLIKELY(!quick_call_find_site(call, call_class, return_address, is_traced))) {
        if (!is_traced && !class_is_sampled(call_class) && this_tracer())
            this_tracer()->refused_counter = counter;
        return false;
    }
    struct thread_record *record = call->thread->record;
    call->timed = !class_is_sampled(call_class);
    if (UNLIKELY(call->timed ? record->ledger.state != THREAD_USEFUL
                             : !call_may_be_skipped(call, call_class) ||
                                   !timing_skips_call(&call->site->timing)))
        return false;
    call->ticks = 0;
    if (function_is_programs_work(call->function))
        call_context.is_programs_work = true;
    else if (!call->timed)
        call->coarse_at_start = coarse_clock_read();
    call_frame_push(frame);
    if (call_class != CLASS_QUERY)
        record->call = (uintptr_t)call->site;
    if (call->timed) {
        call_start_clock(call, clock_ticks_at(counter));
        ledger_switch_from(&record->ledger, THREAD_USEFUL, THREAD_MPI, call->start_ticks);
    }
    call->target = mpi_library.next[call->function];
    if (UNLIKELY(call->in_binding)) {
        call->target = call_take_target(call->function);
        call_context.awaited = 0;
    }
    return true;
}

/* As call_enter(), but false means that nothing was done. */
ALWAYS_INLINE bool quick_call_enter(struct call *call, struct call_frame *frame,
                                    enum mpi_function function, enum call_class call_class,
                                    const void *return_address)
{
    return quick_call_begin(call, frame, function, call_class, return_address, false);
}

ALWAYS_INLINE void quick_call_leave(struct call *call, enum call_class call_class)
{
    struct thread_record *record = call->thread->record;
    if (call->timed) {
        uint64_t now_ticks = clock_ticks();
        call->ticks = now_ticks - call->start_ticks;
        if (LIKELY(record->ledger.since_ticks == call->start_ticks)) {
            ledger_switch_from(&record->ledger, THREAD_MPI, THREAD_USEFUL, now_ticks);
        } else {
            ledger_switch(&record->ledger, THREAD_USEFUL, now_ticks);
            call->ticks = excess_u64(call->ticks, call_context.nested_ticks);
        }
        timing_add(&call->site->timing, call->ticks);
        record->returned_ticks = now_ticks;
        SITE_NOTE_CALLER(call->site, SITE_MPI);
    }
    if (call_class != CLASS_QUERY)
        record->call = (uintptr_t)call->site | CALL_HAS_RETURNED;
    call_context.frame = call_context.binding_frame;
    if (function_is_programs_work(call->function))
        call_context.is_programs_work = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (!call->timed)
        call_check_coarse_clock(call);
}

#endif
