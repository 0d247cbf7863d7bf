/* The hot path: a call from a known site, in useful work, that is either always timed or skipped
 * by its pacing. A wrapper tries this first, and passes any other call to its general form. Nothing
 * here takes the call's address, so the compiler keeps it in registers. */
#ifndef MPIPROF_BACKEND_QUICK_CALL_H
#define MPIPROF_BACKEND_QUICK_CALL_H

#include "libmpiprof/backend/call.h"

/* Once the profiler has started, if it takes no stacks and is not stopped. */
extern atomic_bool calls_may_be_quick __attribute__((visibility("hidden")));

/* As call_enter(), but false means that nothing was done. */
ALWAYS_INLINE bool quick_call_enter(struct call *call, struct call_frame *frame,
                                    enum mpi_function function, enum call_class call_class,
                                    const void *return_address)
{
    struct thread *thread = this_thread;
    const struct call_frame *binding = call_context.frame;
    if (UNLIKELY(!thread || !atomic_load_explicit(&calls_may_be_quick, memory_order_relaxed)))
        return false;
    if (UNLIKELY(binding)) {
        if (call_context.awaited != function + 1 || call_context.binding_is_nested)
            return false;
        return_address = call_context.fortran_return_address;
    }
    call->site_key = mpi_site_key(function, return_address);
    call->site = site_find(thread, RECORD_MPI_SITE, call->site_key);
    call->timed = !class_is_paced(call_class);
    struct thread_record *record = thread->record;
    if (UNLIKELY(!call->site || (call->timed ? record->ledger.state != THREAD_USEFUL
                                             : !call_goes_untimed(call->site, call_class))))
        return false;

    call->thread = thread;
    call->ticks = 0;
    call->target = mpi_library.next[function];
    if (UNLIKELY(binding)) {
        call->target = call_take_target(function);
        call_context.awaited = 0;
    }
    call->function = function;
    if (function_is_programs_work(function))
        call_context.is_programs_work = true;
    call_frame_push(frame);
    if (call_class != CLASS_QUERY)
        record->call = (uintptr_t)call->site;
    if (call->timed) {
        call_start_clock(call, clock_ticks());
        ledger_switch_from(&record->ledger, THREAD_USEFUL, THREAD_MPI, call->start_ticks);
    }
    return true;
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
    }
    if (call_class != CLASS_QUERY)
        record->call = (uintptr_t)call->site | CALL_HAS_RETURNED;
    call_context.frame = call_context.binding_frame;
    if (function_is_programs_work(call->function))
        call_context.is_programs_work = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (!call->timed && UNLIKELY(call_context.sampled_ns))
        call_count_samples(call->thread, call->site);
}

#endif
