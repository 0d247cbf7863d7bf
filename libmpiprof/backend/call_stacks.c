#include "libmpiprof/backend/call_stacks.h"

#include "common/base/hash.h"
#include "common/sources/mpi/source.h"
#include "common/sources/samples/sample.h"
#include "libmpiprof/backend/call_context.h"

enum { MOST_CALLERS = 16384 };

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

void call_stacks_add(struct thread *thread, struct mpi_site_record *site, uint64_t ticks)
{
    uint64_t calls = site->timing.calls - site->calls_with_stack;
    site->calls_with_stack = site->timing.calls;
    uint64_t stack = sampler_stack_of_call(true).stack;
    if (stack == NO_STACK)
        return;
    struct table *records = &thread->records[RECORD_MPI_CALLER];
    uint64_t key = hash_add(stack, (uintptr_t)site) | 1;
    struct mpi_caller_record *caller = table_find(records, key);
    if (!caller && records->count < MOST_CALLERS) {
        caller = thread_add_record(thread, RECORD_MPI_CALLER, key, sizeof *caller);
        if (caller)
            *caller = (struct mpi_caller_record){.label = site->label, .stack = stack};
    }
    if (!caller)
        return;
    caller->calls += calls;
    caller->timed_calls++;
    caller->ticks += ticks;
}
