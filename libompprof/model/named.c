#include "libompprof/model/named.h"

#include <errno.h>
#include <stdlib.h>

/* Where a named region's table of constructs is kept while the thread is in another. */
static struct table *saved_table_of(struct recorder *self, uint64_t region)
{
    struct table_entry *entry = table_claim(&self->other_constructs, region + 1);
    if (entry && !entry->value) {
        int program_errno = errno;
        entry->value = malloc(sizeof(struct table));
        errno = program_errno;
        if (entry->value)
            table_init(entry->value);
    }
    return entry ? entry->value : NULL;
}

void named_swap_constructs(struct recorder *self)
{
    struct thread *thread = self->thread;
    if (self->named_region == thread->named_region)
        return;
    struct table *left = saved_table_of(self, self->named_region);
    struct table *entered = saved_table_of(self, thread->named_region);
    if (!left || !entered) {
        recorder_run_out_of_memory(self);
        return;
    }
    *left = thread->records[RECORD_CONSTRUCT];
    thread->records[RECORD_CONSTRUCT] = *entered;
    table_init(entered);
    self->named_region = thread->named_region;
    self->repeated.key = 0;
}

void named_offer(const struct recorder *self, struct team *team)
{
    const struct named_path *path = named_region_current(self->thread)->path;
    team->is_in_named_region = true;
    /* A line that is not written stays in the workers' caches. */
    if (*team_named_path(team) != path)
        *team_named_path(team) = path;
}

void named_serve(struct recorder *self, struct team *team)
{
    named_region_serve(self->thread, team->is_in_named_region ? *team_named_path(team) : NULL);
    named_swap_constructs(self);
}
