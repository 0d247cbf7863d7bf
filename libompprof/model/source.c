#include "libompprof/model/source.h"

#include "common/core/control/control_thread.h"
#include "common/core/process.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/openmp/source.h"
#include "libompprof/code/tail_call.h"
#include "libompprof/model/event.h"
#include "libompprof/model/mutex.h"
#include "libompprof/model/region.h"
#include "libompprof/model/scheduling.h"
#include "libompprof/model/target.h"
#include "libompprof/model/task.h"

#include <dlfcn.h>
#include <string.h>

static _Atomic uint64_t runtime_lost_ns;

void openmp_source_lose_runtime(void)
{
    runtime_lost_ns = clock_read_ns(CLOCK_MONOTONIC);
}

/* A runtime also shuts down when the process exits, perhaps just before the report. */
static void note_lost_runtime(void)
{
    enum { MOST_EXIT_NS = NS_PER_S / 20 };
    if (runtime_lost_ns && clock_read_ns(CLOCK_MONOTONIC) - runtime_lost_ns > MOST_EXIT_NS)
        source_note("openmp", SOURCE_TRUNCATED,
                    "the program shut its OpenMP runtime down, and no later construct was seen");
}

/* Holds up all events until the gate is opened again, and ends the visits of workers whose region
 * has ended. `update` may be NULL. */
static void pause_and_update(void (*update)(struct recorder *, uint64_t), uint64_t now_ticks)
{
    recorders_pause();
    for (struct recorder *other = recorders_first(); other; other = other->next) {
        if (other->busy || other->broken)
            continue;
        region_release_if_ended(other, now_ticks);
        if (update)
            update(other, now_ticks);
    }
}

static void restart_counts(struct recorder *other, uint64_t now_ticks)
{
    other->record->at_run_start = other->record->totals;
    constructs_retire(other);
    targets_begin_run(other, now_ticks);
}

/* After exit() or MPI_Finalize inside a region. The thread may be running, and its MPI calls go on
 * writing its ledger, so its constructs are closed against a copy. */
static void close_open_constructs(struct recorder *other, uint64_t now_ticks)
{
    struct ledger *live = other->ledger;
    struct ledger copy = {.state = __atomic_load_n(&live->state, __ATOMIC_RELAXED)};
    ledger_totals(live, other->thread->record->origin_ticks, now_ticks, copy.ticks);
    copy.since_ticks = states_end_ticks(copy.ticks, other->thread->record->origin_ticks);
    other->ledger = &copy;
    if (other->untimed_task.record)
        task_time_from(other, now_ticks);
    mutexes_finish(other, now_ticks);
    frames_pop_above(other, other->root, now_ticks);
    other->ledger = live;
}

static void update_ledgers(uint64_t now_ticks)
{
    bool run_goes_on = process_start();
    pause_and_update(run_goes_on ? restart_counts : close_open_constructs, now_ticks);
    recorder_gate = run_goes_on ? GATE_OPEN : GATE_CLOSED;
    if (!run_goes_on)
        note_lost_runtime();
}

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
    record->runs_estimated = false;
    if (record->family == FAMILY_REGION)
        record->as_region = record->open_frames
                                ? (struct region_counts){.least_threads = region.least_threads,
                                                         .most_threads = region.most_threads}
                                : (struct region_counts){0};
    construct_keep_counts(record);
}

static void reset_holder(void *record)
{
    ((struct holder_record *)record)->wait_ticks = 0;
}

static void restart_frame(const struct recorder *other, struct frame *frame, uint64_t now_ticks,
                          const uint64_t totals[THREAD_STATE_COUNT])
{
    frame->start = (struct span){now_ticks, work_ticks_of(totals)};
    frame->claimed_at_start = (struct span){other->claimed_ticks, other->claimed_work_ticks};
    frame->sampled_task = NULL;
    if (frame->kind != FRAME_REGION)
        return;
    frame->region.at_start = region_states_of(totals);
    memcpy(frame->region.waited_at_start_ticks, other->record->totals.waited_ticks,
           sizeof frame->region.waited_at_start_ticks);
}

/* Makes the open constructs count from now. */
static void restart_recorder(struct recorder *other, uint64_t now_ticks)
{
    /* A wait may end at an earlier time that another thread read, but not before the ledger's. Only
     * events, which are held up, write the ledger of a thread that is in the runtime. */
    enum thread_state state = other->ledger->state;
    if (state == THREAD_OPENMP_WAIT || state == THREAD_OPENMP_OVERHEAD ||
        (state == THREAD_OFFLOAD && other->top->kind == FRAME_WAIT))
        ledger_switch(other->ledger, state, recorder_not_before_last(other, now_ticks));
    uint64_t totals[THREAD_STATE_COUNT];
    ledger_totals(other->ledger, other->thread->record->origin_ticks, now_ticks, totals);
    for (struct frame *frame = other->root + 1; frame <= other->top; frame++)
        restart_frame(other, frame, now_ticks, totals);
    for (struct hold *hold = other->holds; hold < other->holds + MOST_HOLDS; hold++) {
        hold->work_at_start_ticks = work_ticks_of(totals);
        if (hold->depth > 0)
            hold->acquired_ticks = now_ticks;
    }
    other->request.since_ticks = now_ticks;
    targets_reset(other, now_ticks);
    tiny_tasks_restart(other);
    other->record->at_run_start = other->record->totals;
}

static void stop_estimates(struct recorder *other, uint64_t now_ticks)
{
    (void)now_ticks;
    tiny_tasks_restart(other);
}

/* Events are recorded even while profiling is stopped, since constructs may span a start. They add
 * no time then, and what they add to counts is taken back. */
static void stop(void)
{
    pause_and_update(stop_estimates, clock_ticks());
    state_file_visit(RECORD_CONSTRUCT, keep_counts);
    recorder_gate = GATE_OPEN;
}

static void start(void)
{
    pause_and_update(NULL, clock_ticks());
    state_file_visit(RECORD_CONSTRUCT, restore_counts);
    recorder_gate = GATE_OPEN;
}

static void reset(void)
{
    pause_and_update(restart_recorder, clock_ticks());
    state_file_visit(RECORD_CONSTRUCT, reset_construct);
    state_file_visit(RECORD_OPENMP_HOLDER, reset_holder);
    recorder_gate = GATE_OPEN;
}

static void before_dump(void)
{
    pause_and_update(NULL, clock_ticks());
    recorder_gate = GATE_OPEN;
}

/* Neither recorders nor teams are ever freed. */
static struct frame_record opener_of(const struct thread *thread)
{
    const struct recorder *recorder = SOURCE_DATA(thread, openmp);
    struct team *team = recorder ? recorder->worker_of : NULL;
    return team ? *team_opened_by(team) : (struct frame_record){0};
}

/* For the sampler's signal handler, on the calling thread. */
static void describe_thread(struct openmp_context *context)
{
    const struct recorder *self = recorder_of_this_thread();
    if (!self || self->broken)
        return;
    struct team *team = self->worker_of;
    context->opened_by = opener_of(this_thread);
    context->is_recording = self->busy;
    context->is_waiting = self->untimed_wait.record;
    context->is_offloading = self->muting == MUTED_FOR_DEVICE;
    context->is_idle = team && !team_is_running(team);
    /* Frames may move during an event. */
    if (context->is_recording || context->is_idle)
        return;
    const struct frame *region = frame_innermost(self, FRAME_REGION);
    if (region)
        context->region = region->record->label.place;
}

/* The next new thread takes over the recorder, so it must be left with no construct open. */
static void finish_thread(struct thread *thread)
{
    if (!SOURCE_DATA(thread, openmp))
        return;
    RECORD_EVEN_MUTED({
        uint64_t now_ticks = clock_ticks();
        region_leave_as_worker(self, now_ticks);
        frames_pop_above(self, self->root, now_ticks);
        self->is_helper = false;
        recorder_set_muting(self, NOT_MUTED);
    });
}

static const struct source hooks = {
    .update_ledgers = update_ledgers,
    .stop = stop,
    .start = start,
    .reset = reset,
    .before_dump = before_dump,
    .thread_exit = finish_thread,
};

bool openmp_source_start(struct code_range runtime, const char *blind_spots)
{
    static atomic_bool started;
    if (!process_start())
        return false;
    bool is_first = !atomic_exchange(&started, true);
    tail_call_add_runtime(runtime);
    scheduling_add_runtime(runtime);
    if (is_first)
        tail_call_add_runtime(range_around(dlvsym(RTLD_DEFAULT, "GOMP_parallel", "MPIPROF_1")));
    /* With two runtimes in a process, the one that shows less has the last word. */
    if (is_first || blind_spots)
        source_note("openmp", SOURCE_MEASURED, blind_spots);
    openmp_query = describe_thread;
    openmp_opener_query = opener_of;
    openmp_sample_listener = scheduling_take_sample;
    source_register(&hooks);
    process_report_at_exit();
    control_thread_start();
    return true;
}
