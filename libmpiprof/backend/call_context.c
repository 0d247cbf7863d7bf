#include "libmpiprof/backend/call_context.h"

#include "common/core/ledger.h"
#include "common/core/thread.h"
#include "common/sources/mpi/source.h"

atomic_bool calls_may_be_quick;

void call_context_save_start(void)
{
    if (this_thread && !call_context.nested_ticks)
        call_context.start_ticks = this_thread->record->ledger.since_ticks;
}

void call_context_clear(void)
{
    call_context = (struct call_context){0};
    if (!this_thread)
        return;
    this_thread->record->call |= CALL_HAS_RETURNED;
    if (this_thread->record->ledger.state == THREAD_MPI)
        ledger_store(&this_thread->record->ledger.state, THREAD_USEFUL);
}

/* The stack grows down, so a call inside another has the lower frame. So has a deeper call after an
 * abandoned one, but on its way down the program has most likely overwritten the old frame. */
void call_context_check(uintptr_t frame)
{
    const struct call_frame *outer = call_context.frame;
    if (frame < (uintptr_t)outer && outer->self == outer)
        call_context_save_start();
    else if (outer)
        call_context_clear();
}

static const void *frame_of_wrapper(void)
{
    return call_context.frame;
}

static bool is_programs_work(void)
{
    return call_context.is_programs_work;
}

__attribute__((constructor)) static void answer_queries(void)
{
    mpi_queries.wrapper_frame = frame_of_wrapper;
    mpi_queries.is_programs_work = is_programs_work;
}
