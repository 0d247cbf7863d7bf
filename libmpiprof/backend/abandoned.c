#include "libmpiprof/backend/abandoned.h"

#include "common/core/jump.h"
#include "common/sources/mpi/source.h"
#include "libmpiprof/backend/call.h"

#include <errno.h>
#include <stddef.h>
#include <unwind.h>

/* Weak, so that they come from the program's own unwinder, if it has a shared one. */
#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetCFA

static void end_quick_call(struct thread_record *record)
{
    if (tracer_of(this_thread))
        trace_leave(tracer_of(this_thread), (const void *)record->call, clock_ticks());
    if (record->call && !(record->call & CALL_HAS_RETURNED) && record->ledger.state == THREAD_MPI) {
        call_context_save_start();
        uint64_t now_ticks = clock_ticks();
        ledger_switch(&record->ledger, THREAD_USEFUL, now_ticks);
        struct mpi_site_record *site = (struct mpi_site_record *)record->call;
        timing_add(&site->timing,
                   excess_u64(now_ticks - call_context.start_ticks, call_context.nested_ticks));
        record->returned_ticks = now_ticks;
        SITE_NOTE_CALLER(site, SITE_MPI);
    }
    record->call |= CALL_HAS_RETURNED;
    call_context.frame = call_context.binding_frame;
    call_context.is_programs_work = false;
}

static void end_innermost_call(void)
{
    const struct call_frame *frame = call_context.frame;
    if (frame->self != frame || !this_thread)
        call_context_clear();
    else if (call_context.is_general)
        call_leave((struct call *)((uintptr_t)frame - offsetof(struct call, frame)));
    else if (!call_context_is_in_binding())
        end_quick_call(this_thread->record);
    else if (call_context.binding_is_nested)
        call_context_restore(&((const struct binding_call *)frame)->outer,
                             call_context.nested_ticks);
    else
        call_context = (struct call_context){0};
}

/* The stack grows down. */
static void end_calls_below(uintptr_t limit)
{
    int program_errno = errno;
    while (call_context.frame && (uintptr_t)call_context.frame < limit)
        end_innermost_call();
    errno = program_errno;
}

static void before_jump(const void *buffer)
{
    if (call_context.frame)
        end_calls_below(jump_limit(buffer, call_context.frame));
}

__attribute__((constructor)) static void listen_for_jumps(void)
{
    jump_listener = before_jump;
}

struct frame_search {
    uintptr_t bottom, top;
    bool is_reached;
};

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *context, void *argument)
{
    struct frame_search *search = argument;
    uintptr_t stack_pointer = _Unwind_GetCFA(context);
    if (search->is_reached) {
        search->top = stack_pointer;
        return _URC_NORMAL_STOP;
    }
    search->is_reached = stack_pointer == search->bottom;
    return _URC_NO_REASON;
}

/* The unwinder gives only a frame's stack pointer. The frames are all still there, so its caller's
 * can be found. Where that fails, the exception is taken to leave MPI altogether. */
static uintptr_t top_of_frame(struct _Unwind_Context *context)
{
    if (!_Unwind_Backtrace || !_Unwind_GetCFA)
        return UINTPTR_MAX;
    struct frame_search search = {.bottom = _Unwind_GetCFA(context), .top = UINTPTR_MAX};
    _Unwind_Backtrace(look_at_frame, &search);
    return search.top;
}

_Unwind_Reason_Code abandoned_personality(int version, _Unwind_Action actions, uint64_t language,
                                          struct _Unwind_Exception *exception,
                                          struct _Unwind_Context *context);

__attribute__((used)) _Unwind_Reason_Code abandoned_personality(int version, _Unwind_Action actions,
                                                                uint64_t language,
                                                                struct _Unwind_Exception *exception,
                                                                struct _Unwind_Context *context)
{
    (void)version, (void)language, (void)exception;
    if ((actions & _UA_CLEANUP_PHASE) && call_context.frame)
        end_calls_below(top_of_frame(context));
    return _URC_CONTINUE_UNWIND;
}
