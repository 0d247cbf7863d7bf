#include "libompprof/model/scheduling.h"

#include "common/base/text.h"
#include "common/core/code/readable.h"
#include "libompprof/code/instructions.h"
#include "libompprof/model/event.h"
#include "libompprof/model/work.h"

#include <dlfcn.h>

/* Of two runtimes. */
static const void *_Atomic functions[64];
static atomic_uint function_count;

static void add_function(void *runtime, const char *start, const char *middle, const char *end)
{
    char name[64] = "";
    text_append(name, sizeof name, "%s%s%s", start, middle, end);
    const void *function = dlsym(runtime, name);
    unsigned index = function ? function_count++ : COUNT_OF(functions);
    if (index < COUNT_OF(functions))
        functions[index] = function;
}

/* libgomp's functions for ordered loops also wait for their turn, and are timed. */
void scheduling_add_runtime(struct code_range code)
{
    static const char *const types[] = {"4", "4u", "8", "8u"};
    static const char *const schedules[] = {"static",
                                            "dynamic",
                                            "guided",
                                            "runtime",
                                            "nonmonotonic_dynamic",
                                            "nonmonotonic_guided",
                                            "nonmonotonic_runtime",
                                            "maybe_nonmonotonic_runtime"};
    const char *path = range_module_path((const void *)code.start);
    void *runtime = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    for (size_t index = 0; runtime && index < COUNT_OF(types); index++)
        add_function(runtime, "__kmpc_dispatch_next_", types[index], "");
    for (size_t index = 0; runtime && index < COUNT_OF(schedules); index++) {
        add_function(runtime, "GOMP_loop_", schedules[index], "_next");
        add_function(runtime, "GOMP_loop_ull_", schedules[index], "_next");
    }
    if (runtime)
        dlclose(runtime);
    dlerror();
}

static bool kernel_can_read(const void *address, size_t bytes)
{
    uintptr_t first = (uintptr_t)address, last = first + bytes - 1;
    return page_is_readable(first) && (page_of(last) == page_of(first) || page_is_readable(last));
}

static bool asks_for_chunk(const void *return_address)
{
    const void *target = instruction_target_before(return_address, false, kernel_can_read);
    for (size_t index = 0; target && index < COUNT_OF(functions); index++)
        if (functions[index] == target)
            return true;
    return false;
}

bool scheduling_take_sample(const void *return_address, uint64_t time_ns)
{
    struct recorder *self = recorder_of_this_thread();
    if (!self || self->busy)
        return false;
    bool is_scheduling = recorder_passes_gate(self) && work_is_open(self, CONSTRUCT_LOOP) &&
                         asks_for_chunk(return_address);
    if (is_scheduling)
        work_add_scheduling(self, clock_ns_to_ticks(time_ns), clock_ticks());
    recorder_leave(self);
    return is_scheduling;
}
