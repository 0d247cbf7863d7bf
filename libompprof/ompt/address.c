#include "libompprof/ompt/address.h"

#include "common/core/code/owner.h"
#include "libompprof/code/directive.h"
#include "libompprof/code/instructions.h"
#include "libompprof/code/tail_call.h"
#include "libompprof/model/frame.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unwind.h>

struct code_range runtime_code;

/* Below a worker's runtime frames there is only the C library. */
static struct code_range libc_code;

static struct code_range offload_code;

void address_set_runtime(const void *runtime_function)
{
    struct code_range range = range_around(runtime_function);
    if (!range_holds(range, (const void *)getauxval(AT_ENTRY)))
        runtime_code = range;
    libc_code = range_around((const void *)gnu_get_libc_version);
}

bool address_find_offload_library(void)
{
    if (!offload_code.bytes) {
        offload_code = range_of_library("libomptarget.so");
        if (offload_code.bytes)
            tail_call_add_runtime(offload_code);
    }
    return offload_code.bytes;
}

struct walk {
    bool in_runtime;
    int frames_left;
    const void *found;
};

/* If a frame of the runtime's called the user's function, which then jumped back into the runtime,
 * the function is still in the register that it was called through. */
static const void *function_called_by(struct _Unwind_Context *frame, const void *return_address)
{
    int number = instruction_call_register(return_address);
    const void *function = number < 0 ? NULL : (const void *)_Unwind_GetGR(frame, number);
    return address_is_users(function) && !range_holds(libc_code, function) ? function : NULL;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    const void *address = (const void *)_Unwind_GetIP(frame);
    bool came_from_runtime = walk->in_runtime;
    walk->in_runtime = range_holds(runtime_code, address) || range_holds(offload_code, address);
    if (came_from_runtime && !walk->in_runtime) {
        walk->found = range_holds(libc_code, address) ? NULL : address;
        return _URC_END_OF_STACK;
    }
    const void *function = came_from_runtime ? function_called_by(frame, address) : NULL;
    if (function)
        walk->found = tail_call_in(function);
    return function || --walk->frames_left == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static const void *walk_stack(void)
{
    enum { MOST_FRAMES = 32 };
    struct walk walk = {.frames_left = MOST_FRAMES};
    if (runtime_code.bytes)
        _Unwind_Backtrace(visit_frame, &walk);
    return walk.found;
}

const void *address_from_stack(struct recorder *self, const void *given)
{
    /* A body's tail call is the same each time, so the stack is walked once for it. */
    bool is_tail_call = given && self->top->address && instruction_call_register(given) >= 0;
    struct table_entry *known =
        is_tail_call ? table_claim(&self->tail_calls, (uintptr_t)self->top->address) : NULL;
    if (!known)
        return walk_stack();
    if (!known->value)
        known->value = (void *)walk_stack();
    return known->value;
}

const void *user_address_of_offload(struct recorder *self, const void *given)
{
    return user_address(self, range_holds(offload_code, given) ? NULL : given);
}

const void *user_address_of_target_task(struct recorder *self, const void *given)
{
    const void *address = user_address_of_offload(self, given);
    struct table_entry *known =
        address && !range_holds(offload_code, given)
            ? table_claim(&self->target_tasks.directives, (uintptr_t)address)
            : NULL;
    if (known && !known->value)
        known->value = (void *)directive_of_target_task(address);
    return known ? known->value : address;
}

bool address_thread_is_runtimes(void)
{
    if (!runtime_code.bytes)
        return false;
    /* The profiler may have a frame of its own at the start of a thread. */
    const void *caller = walk_stack();
    return !caller || code_owner_of(range_module_path(caller)) == OWNER_PROFILER;
}
