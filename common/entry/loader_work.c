#include "common/entry/loader_work.h"

#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "common/core/alternate_stack.h"

#include <dlfcn.h>
#include <limits.h>

_Atomic uint64_t loader_closes;

struct task {
    void (*work)(void *argument);
    void *argument;
};

static void run_and_keep_error(void *wanted)
{
    const struct task *task = wanted;
    const char *pending = dlerror();
    char kept[2 * PATH_MAX] = "";
    if (pending)
        text_append(kept, sizeof kept, "none; the error was: %s", pending);
    task->work(task->argument);
    dlerror();
    /* No function sets the message, but a failed look-up quotes the name. */
    if (pending)
        (void)!libc_dlsym(RTLD_NEXT, kept);
}

void loader_work_run(void (*work)(void *argument), void *argument)
{
    alternate_stack_run(run_and_keep_error, &(struct task){work, argument});
}
