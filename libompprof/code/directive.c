#include "libompprof/code/directive.h"

#include "common/base/unwrapped.h"
#include "libompprof/code/instructions.h"
#include "libompprof/code/tail_call.h"

#include <string.h>
#include <unwind.h>

/* The first argument of LLVM's entries. */
struct source_location {
    int32_t numbers[4];
    const char *text; /* ";file;function;line;column;;" */
};

struct register_search {
    const void *return_address;
    struct argument_source argument;
};

static _Unwind_Reason_Code read_register(struct _Unwind_Context *frame, void *context)
{
    struct register_search *search = context;
    if ((const void *)_Unwind_GetIP(frame) != search->return_address)
        return _URC_NO_REASON;
    search->argument.address = (const void *)_Unwind_GetGR(frame, search->argument.kept_register);
    return _URC_END_OF_STACK;
}

static uint32_t line_in(const char *text)
{
    enum { SEPARATORS_AFTER_LINE = 3 };
    struct code_range segment = range_around(text);
    const char *end = text;
    while (range_holds(segment, end) && *end)
        end++;
    if (!range_holds(segment, end) || *text != ';' || end[-1] != ';')
        return 0;
    for (int count = 0; end && count <= SEPARATORS_AFTER_LINE; count++)
        end = memrchr(text, ';', (size_t)(end - text));
    uint32_t line = 0;
    while (end && *++end >= '0' && *end <= '9')
        line = 10 * line + (uint32_t)(*end - '0');
    return line;
}

uint32_t directive_line(const void *return_address)
{
    struct register_search search = {return_address,
                                     instruction_first_argument(tail_call_behind(return_address))};
    if (search.argument.kept_register >= 0 && tail_call_behind(return_address) == return_address)
        _Unwind_Backtrace(read_register, &search);
    struct source_location location;
    if (!search.argument.address || !range_is_readable(search.argument.address, sizeof location))
        return 0;
    memcpy(&location, search.argument.address, sizeof location);
    return line_in(location.text);
}

static const void *allocates_task, *allocates_target_task;

void directive_set_runtime(void *runtime)
{
    allocates_task = libc_dlsym(runtime, "__kmpc_omp_task_alloc");
    allocates_target_task = libc_dlsym(runtime, "__kmpc_omp_target_task_alloc");
}

const void *directive_of_target_task(const void *return_address)
{
    /* Between the two, the task's data and dependences are filled in. */
    enum { MOST_BYTES = 4096 };
    const unsigned char *call = tail_call_behind(return_address);
    struct code_range segment = range_around(call);
    for (const unsigned char *end = call - 1; end > call - MOST_BYTES && range_holds(segment, end);
         end--) {
        const unsigned char *target = instruction_target_before(end, false, range_is_readable);
        if (target && target == allocates_target_task)
            return end;
        /* What lies before that belongs to another task. */
        if (target && target == allocates_task)
            break;
    }
    return return_address;
}
