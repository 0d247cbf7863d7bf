#include "common/sources/regions/calling_thread.h"

#include "common/core/alternate_stack.h"
#include "common/core/process.h"
#include "common/sources/regions/nesting.h"

static void open_thread(void *opened)
{
    process_report_at_exit();
    struct thread *thread = process_is_recording() ? thread_attach(ROLE_APPLICATION) : NULL;
    *(struct thread **)opened = thread && named_thread_open(thread) ? thread : NULL;
}

struct thread *calling_thread_prepare(void)
{
    struct thread *thread = this_thread;
    if (!thread || !named_thread_of(thread))
        alternate_stack_run_quick(open_thread, &thread);
    if (thread)
        nesting_take_foreign_ends(thread);
    return thread;
}
