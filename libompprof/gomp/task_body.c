#include "libompprof/gomp/task_body.h"

#include "libompprof/model/task.h"

struct task_body task_bodies[TASK_BODY_COUNT];

void gomp_run_task(void *argument, unsigned thunk)
{
    const void *address = address_of_body(task_bodies[thunk].function);
    RECORD({
        /* libgomp does not tell how many tasks it makes of a taskloop. */
        if (task_bodies[thunk].of_taskloop) {
            uint32_t flags = task_bodies[thunk].taskloop_flags;
            task_count(self, address, !(flags & IF_IS_TRUE), flags & UNTIED);
        }
        if (!tiny_task_begin(self, address, address))
            task_begin(self, address, address, NULL, clock_ticks());
    });
    body_at(address)(argument);
    if (!record_end_of_tiny_task(address))
        RECORD(task_end(self, address, clock_ticks()));
}
