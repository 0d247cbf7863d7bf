#include "libompprof/gomp/task_body.h"

#include "libompprof/model/task.h"

struct task_body task_bodies[TASK_BODY_COUNT];

NOT_INLINE static void begin_timed(const struct task_body *body, const void *address)
{
    RECORD({
        /* libgomp does not tell how many tasks it makes of a taskloop. */
        if (body->of_taskloop) {
            uint32_t flags = body->taskloop_flags;
            task_count(self, address, !(flags & IF_IS_TRUE), flags & UNTIED);
        }
        task_begin(self, address, address, NULL, clock_ticks());
    });
}

NOT_INLINE static void end_timed(const void *address)
{
    RECORD(task_end(self, address, clock_ticks()));
}

void gomp_run_task(void *argument, unsigned thunk)
{
    const struct task_body *body = &task_bodies[thunk];
    const void *address = address_of_body(body->function);
    if (UNLIKELY(body->of_taskloop || !record_start_of_tiny_task(address, address)))
        begin_timed(body, address);
    body_at(address)(argument);
    if (UNLIKELY(!record_end_of_tiny_task(address)))
        end_timed(address);
}
