#include "libompprof/code/tail_call.h"

#include "libompprof/code/instructions.h"

#include <stdatomic.h>
#include <unwind.h>

enum { MOST_RUNTIMES = 4, MOST_FUNCTION_BYTES = 1 << 16 };

static struct code_range runtimes[MOST_RUNTIMES];
static atomic_uint runtime_count;

void tail_call_add_runtime(struct code_range runtime)
{
    unsigned index = runtime_count++;
    if (index < MOST_RUNTIMES)
        runtimes[index] = runtime;
}

static bool is_in_runtime(const void *address)
{
    for (int index = 0; index < MOST_RUNTIMES; index++)
        if (range_holds(runtimes[index], address))
            return true;
    return false;
}

/* The unwinder takes a return address, and looks up the byte before it. */
static bool function_holds(const unsigned char *function, const unsigned char *byte)
{
    return _Unwind_FindEnclosingFunction((void *)(byte + 1)) == function;
}

/* NULL if the function has no such jump. */
static const void *find_runtime_jump(const void *function)
{
    const unsigned char *start = function, *found = NULL;
    struct code_range segment = range_around(function);
    for (const unsigned char *code = start;
         code < start + MOST_FUNCTION_BYTES && range_holds(segment, code); code++) {
        const unsigned char *end = instruction_jump_end(code, segment);
        if (!end)
            continue;
        if (!function_holds(start, code))
            break;
        if (!is_in_runtime(instruction_jump_target(code)))
            continue;
        if (found)
            return start + 1;
        found = end;
    }
    return found;
}

const void *tail_call_in(const void *function)
{
    const void *jump_end = find_runtime_jump(function);
    return jump_end ? jump_end : (const char *)function + 1;
}

const void *tail_call_behind(const void *return_address)
{
    /* The bytes may only look like a call, but then they hardly lead to a function's start. */
    const unsigned char *callee =
        instruction_target_before(return_address, false, range_is_readable);
    if (!callee || is_in_runtime(callee) || !range_is_readable(callee, 1) ||
        !function_holds(callee, callee))
        return return_address;
    const void *jump_end = find_runtime_jump(callee);
    return jump_end ? jump_end : return_address;
}

const void *tail_call_target(const void *return_address)
{
    return instruction_target_before(tail_call_behind(return_address), true, range_is_readable);
}
