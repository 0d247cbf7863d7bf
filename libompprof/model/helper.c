#include "libompprof/model/helper.h"

#include "libompprof/model/named.h"
#include "libompprof/model/region.h"

void helper_enlist(struct recorder *self)
{
    self->is_helper = true;
    recorder_set_muting(self, MUTED_BETWEEN_TASKS);
}

static void serve(struct recorder *self, const struct named_path *named_path)
{
    named_region_serve(self->thread, named_path);
    named_swap_constructs(self);
}

void helper_begin_task(struct recorder *self, const struct named_path *named_path)
{
    if (self->muting != MUTED_BETWEEN_TASKS)
        return;
    serve(self, named_path);
    recorder_set_muting(self, NOT_MUTED);
}

/* A team at its closing barrier may have been waiting for this task, which is no part of the
 * region's shut-down. Any other team overwrites the time when its threads arrive. */
static void tell_teams(uint64_t end_ticks)
{
    for (const struct recorder *other = recorders_first(); other; other = other->next) {
        struct team *team = other->worker_of;
        if (team && team_is_running(team))
            team_note_work(team, end_ticks);
    }
}

void helper_end_task(struct recorder *self)
{
    if (!self->is_helper || self->top != self->root)
        return;
    tell_teams(ledger_bring_to_now(self->ledger));
    serve(self, NULL);
    recorder_set_muting(self, MUTED_BETWEEN_TASKS);
}

void helper_join_kernel(struct recorder *self, uint64_t now_ticks)
{
    region_leave_as_worker(self, now_ticks);
    recorder_set_muting(self, MUTED_FOR_DEVICE);
}

void helper_join_program(struct recorder *self)
{
    self->thread->record->role = ROLE_OPENMP;
    recorder_set_muting(self, NOT_MUTED);
}
