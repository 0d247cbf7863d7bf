#include "libompprof/model/window.h"

#include "common/core/state_file.h"
#include "libompprof/model/region.h"

#include <string.h>

static void keep_counts(void *record)
{
    construct_keep_counts(record);
}

static void restore_counts(void *record)
{
    construct_restore_counts(record);
}

static void reset_construct(void *construct)
{
    struct construct_record *record = construct;
    struct region_counts region = record->as_region;
    record->count = record->time_ticks = record->work_ticks = 0;
    record->entry_wait_ticks = record->closing_wait_ticks = 0;
    record->as_task = (struct task_counts){0};
    if (record->family == FAMILY_REGION && record->open_frames)
        record->as_region = (struct region_counts){.least_threads = region.least_threads,
                                                   .most_threads = region.most_threads};
    construct_keep_counts(record);
}

static void reset_holder(void *record)
{
    ((struct holder_record *)record)->wait_ticks = 0;
}

static void restart_frame(const struct recorder *other, struct frame *frame, struct span now,
                          uint64_t mpi_ticks)
{
    frame->start = now;
    frame->claimed_at_start = (struct span){other->claimed_ticks, other->claimed_work_ticks};
    frame->sampled_task = NULL;
    if (frame->kind != FRAME_REGION)
        return;
    frame->region.mpi_at_start_ticks = mpi_ticks;
    memcpy(frame->region.waited_at_start_ticks, other->record->totals.waited_ticks,
           sizeof frame->region.waited_at_start_ticks);
}

/* Has what is open count from now. */
static void restart_recorder(struct recorder *other, uint64_t now_ticks)
{
    /* A wait may end at an earlier time that another thread read, but not before the ledger's. Only
     * events, which are held up, write the ledger of a thread that is in the runtime. */
    enum thread_state state = other->ledger->state;
    if (state == THREAD_OPENMP_WAIT || state == THREAD_OPENMP_OVERHEAD)
        ledger_switch(other->ledger, state, recorder_not_before_last(other, now_ticks));
    uint64_t totals[THREAD_STATE_COUNT];
    ledger_totals(other->ledger, other->thread->origin_ticks, now_ticks, totals);
    for (struct frame *frame = other->root + 1; frame <= other->top; frame++)
        restart_frame(other, frame, (struct span){now_ticks, totals[THREAD_USEFUL]},
                      totals[THREAD_MPI]);
    for (struct hold *hold = other->holds; hold < other->holds + MOST_HOLDS; hold++) {
        hold->useful_at_start_ticks = totals[THREAD_USEFUL];
        if (hold->depth > 0)
            hold->acquired_ticks = now_ticks;
    }
    other->request.since_ticks = now_ticks;
    other->record->at_run_start = other->record->totals;
}

/* Holds up events until the gate is opened again. */
static void pause_and_update(bool restarts)
{
    uint64_t now_ticks = clock_ticks();
    recorders_pause();
    for (struct recorder *other = recorders_first(); other; other = other->next) {
        if (other->busy || other->broken)
            continue;
        region_release_if_ended(other, now_ticks);
        if (restarts)
            restart_recorder(other, now_ticks);
    }
}

void recorders_stop(void)
{
    pause_and_update(false);
    state_file_visit(RECORD_CONSTRUCT, keep_counts);
    recorder_gate = GATE_OPEN;
}

void recorders_start(void)
{
    pause_and_update(false);
    state_file_visit(RECORD_CONSTRUCT, restore_counts);
    recorder_gate = GATE_OPEN;
}

void recorders_reset(void)
{
    pause_and_update(true);
    state_file_visit(RECORD_CONSTRUCT, reset_construct);
    state_file_visit(RECORD_OPENMP_HOLDER, reset_holder);
    recorder_gate = GATE_OPEN;
}

void recorders_before_dump(void)
{
    pause_and_update(false);
    recorder_gate = GATE_OPEN;
}
