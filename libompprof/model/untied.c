#include "libompprof/model/untied.h"

#include "libompprof/model/construct.h"

#include <errno.h>
#include <stdlib.h>

/* Tasks drift between threads, so one thread's spares could otherwise grow without end. */
enum { MOST_SPARES = 256 };

struct untied_task *untied_create(struct recorder *self, const void *address)
{
    struct untied_task *task = self->spare_untied;
    if (task) {
        self->spare_untied = task->next_spare;
        self->spare_untied_count--;
    } else {
        int program_errno = errno;
        task = malloc(sizeof *task);
        errno = program_errno;
    }
    if (task)
        *task = (struct untied_task){.address = address, .completed_ticks = UINT64_MAX, .users = 1};
    else
        recorder_run_out_of_memory(self);
    return task;
}

static void drop_user(struct recorder *self, struct untied_task *task,
                      struct construct_record *record)
{
    if (--task->users > 0)
        return;
    task_count_run(record, task->run_ticks);
    if (self->spare_untied_count == MOST_SPARES) {
        free(task);
        return;
    }
    task->next_spare = self->spare_untied;
    self->spare_untied = task;
    self->spare_untied_count++;
}

void untied_begin_part(struct untied_task *task)
{
    task->users++;
}

void untied_end_part(struct recorder *self, struct untied_task *task,
                     struct construct_record *record, uint64_t run_ticks)
{
    task->run_ticks += run_ticks;
    drop_user(self, task, record);
}

void untied_complete(struct recorder *self, struct untied_task *task, uint64_t now_ticks)
{
    task->completed_ticks = now_ticks;
    drop_user(self, task, construct_at(self, CONSTRUCT_TASK, task->address));
}
