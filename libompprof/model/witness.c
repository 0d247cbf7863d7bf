#include "libompprof/model/witness.h"

#include "common/sources/samples/sample.h"
#include "libompprof/model/frame.h"
#include "libompprof/model/team.h"

void witness_describe(struct openmp_context *context)
{
    const struct recorder *self = this_thread ? this_thread->openmp : NULL;
    if (!self || self->broken)
        return;
    struct team *team = self->worker_of;
    if (team && sampler_takes_stacks)
        context->opened_by = *team_opened_by(team);
    context->is_recording = self->busy;
    context->is_idle = team && team->end_ticks != TEAM_RUNNING;
    /* Frames may move during an event. */
    if (context->is_recording || context->is_idle)
        return;
    const struct frame *region = frame_innermost(self, FRAME_REGION);
    if (region)
        context->region = region->record->label.place;
}
