#include "libompprof/model/region.h"

#include "common/core/timing.h"
#include "common/sources/counters/counters.h"
#include "common/sources/samples/own_stack.h"
#include "libompprof/model/named.h"
#include "libompprof/model/wait.h"
#include "libompprof/model/work.h"

ALWAYS_INLINE void add_classes(const struct recorder *self, const struct region_visit *visit,
                               struct region_counts *counts)
{
    struct region_states now = region_states_of(self->ledger->ticks);
    counts->states.io_ticks += now.io_ticks - visit->at_start.io_ticks;
    counts->states.offload_ticks += now.offload_ticks - visit->at_start.offload_ticks;
    counts->states.mpi_ticks += now.mpi_ticks - visit->at_start.mpi_ticks;
#pragma GCC unroll 3
    for (int why = 0; why < WAIT_CLASS_COUNT; why++)
        counts->waited_ticks[why] +=
            self->record->totals.waited_ticks[why] - visit->waited_at_start_ticks[why];
}

ALWAYS_INLINE void finish_region(struct recorder *self, const struct frame *frame, struct span span)
{
    const struct region_visit *visit = &frame->region;
    self->scope = visit->outer_scope;
    self->last_work.record = NULL;
    if (!construct_close_span(frame->record, span))
        return;
    add_classes(self, visit, &frame->record->as_region);
    if (visit->opened_here)
        frame->record->as_region.elapsed_ticks += span.ticks;
    if (!visit->outer_scope.in_region && visit->opened_here)
        self->record->totals.in_regions_ticks += span.ticks;
}

/* A region inside itself adds to the record of the thread's outer visit, so that the time counts
 * once. The addresses may differ, as after a tail call, where the places do not. */
COLD static struct construct_record *record_in_recursion(const struct recorder *self,
                                                         struct construct_record *own)
{
    struct place place = own->label.place;
    for (const struct frame *frame = self->top; place.module && frame > self->root; frame--)
        if (frame->kind == FRAME_REGION && frame->record->label.place.module == place.module &&
            frame->record->label.place.offset == place.offset)
            return frame->record;
    return own;
}

ALWAYS_INLINE void begin_visit(struct recorder *self, struct team *team, bool opened_here,
                               struct scope outer_scope)
{
    struct construct_record *record = construct_at(self, team->kind, team->address);
    record->count += opened_here;
    if (UNLIKELY(team->nested))
        record = record_in_recursion(self, record);
    record->open_frames++;
    struct frame *frame = frame_push(self, FRAME_REGION, finish_region, record,
                                     THREAD_OPENMP_OVERHEAD, team->begin_ticks);
    traced_enter(self, record, &record->label, opened_here);
    /* A new worker's ledger is younger than the region that created it. */
    frame->start.ticks = team->begin_ticks;
    frame->address = team->address;
    frame->region.team = team;
    frame->region.outer_scope = outer_scope;
    frame->region.opened_here = opened_here;
    frame->region.in_body = false;
    frame->region.at_start = region_states_of(self->ledger->ticks);
    /* Not memcpy(), whose wide loads would wait for the stores that have just ended a visit. */
#pragma GCC unroll 3
    for (int why = 0; why < WAIT_CLASS_COUNT; why++)
        frame->region.waited_at_start_ticks[why] =
            __atomic_load_n(&self->record->totals.waited_ticks[why], __ATOMIC_RELAXED);
    self->last_work.record = NULL;
}

struct team *region_open(struct recorder *self, enum construct_kind kind, const void *address,
                         uint64_t now_ticks)
{
    struct team *team = team_take(self);
    if (!team)
        return NULL;
    team->address = address;
    team->outer_address = self->scope.address;
    team->begin_ticks = now_ticks;
    team->kind = kind;
    team->nested = self->scope.in_region;
    static const struct frame_record no_root;
    struct team *outer = atomic_load_explicit(&self->worker_of, memory_order_relaxed);
    own_stack_of_region(address, outer ? team_opened_by(outer) : &no_root, team_opened_by(team));
    if (UNLIKELY(self->named_region))
        named_offer(self, team);
    begin_visit(self, team, true, self->scope);
    team->times_arrivals = !timing_skips_call(&self->top->record->as_region.shutdowns);
    return team;
}

void region_start_body(struct recorder *self, uint32_t threads, uint64_t now_ticks)
{
    struct frame *frame = self->top;
    struct region_counts *counts = &frame->record->as_region;
    now_ticks = recorder_not_before_last(self, now_ticks);
    ledger_switch(self->ledger, THREAD_USEFUL, now_ticks);
    counts->startup_ticks += now_ticks - frame->start.ticks;
    if (threads < counts->least_threads || counts->least_threads == 0)
        counts->least_threads = threads;
    if (threads > counts->most_threads)
        counts->most_threads = threads;
    frame->region.in_body = true;
    if (frame->region.opened_here)
        team_prepare_following(frame->region.team);
    self->scope = scope_of_region(frame->address, threads);
    if (UNLIKELY(counters_are_on))
        counters_begin_body(frame->record->label.place, frame->region.opened_here);
}

void region_join(struct recorder *self, struct team *team, uint32_t threads, uint64_t now_ticks)
{
    region_leave_as_worker(self, team->begin_ticks);
    if (UNLIKELY(self->named_region | team->is_in_named_region))
        named_serve(self, team);
    atomic_store_explicit(&self->worker_of, team, memory_order_release);
    struct scope outer = team->nested ? scope_of_region(team->outer_address, 1) : (struct scope){0};
    self->scope = outer;
    begin_visit(self, team, false, outer);
    region_start_body(self, threads, now_ticks);
}

void region_arrive(struct recorder *self, uint64_t now_ticks)
{
    struct frame *region = frame_innermost(self, FRAME_REGION);
    if (!region)
        return;
    if (UNLIKELY(counters_are_on))
        counters_end_work();
    frames_pop_above(self, region, now_ticks);
    enum wait_class why =
        work_has_just_ended(self, now_ticks) ? self->last_work.why : WAIT_IMBALANCE;
    /* The last store wins, which needs no atomic maximum: its thread is the last to arrive. The
     * opener leaves the line to the workers until it closes the region. */
    if (!region->region.opened_here && region->region.team->times_arrivals)
        team_note_work(region->region.team, now_ticks);
    wait_begin_closing_team(self, region->record, region->region.team, why, now_ticks);
}

static bool has_arrived(const struct recorder *self, const struct frame *region)
{
    return self->top > region && region[1].kind == FRAME_WAIT && region[1].wait.closes_team;
}

static void end_visit(struct recorder *self, struct frame *region, uint64_t end_ticks)
{
    /* With one thread there may be no closing barrier, and the body lasts to the end. */
    uint64_t last_work_ticks = team_end_of(region->region.team)->last_work_ticks;
    bool arrived = has_arrived(self, region) && last_work_ticks;
    frames_pop_above(self, region, arrived ? min_u64(last_work_ticks, end_ticks) : end_ticks);

    uint64_t quiet_ticks = arrived ? self->ledger->since_ticks : end_ticks;
    quiet_ticks = recorder_not_before_last(self, quiet_ticks);
    ledger_switch(self->ledger, THREAD_OPENMP_OVERHEAD, quiet_ticks);
    region->record->as_region.shutdown_ticks += excess_u64(end_ticks, quiet_ticks);
    frame_pop_with(self, finish_region, end_ticks);
}

/* Only very hot regions skip any. Their workers are awake, so their shut-downs are alike. */
static void sample_shutdown(struct recorder *self, struct region_counts *counts, uint64_t ticks)
{
    if (timing_is_exact || self->tracer || timing_is_long(ticks))
        return;
    counts->shutdown_price_ticks = ticks;
    counts->shutdowns.calls_to_skip =
        timing_choose_skip(&counts->shutdown_sampled_timing, self->ledger, &self->thread->random);
}

/* For the opener, which has arrived too. */
static uint64_t last_arrival_ticks(struct recorder *self, const struct frame *region,
                                   uint64_t now_ticks)
{
    const struct team *team = region->region.team;
    struct region_counts *counts = &region->record->as_region;
    uint64_t ticks = max_u64(team_end_of(team)->last_work_ticks, region[1].start.ticks);
    if (!team->times_arrivals)
        return max_u64(ticks, excess_u64(now_ticks, counts->shutdown_price_ticks));
    sample_shutdown(self, counts, excess_u64(now_ticks, ticks));
    return ticks;
}

void region_close(struct recorder *self, uint64_t now_ticks)
{
    struct frame *region = frame_innermost(self, FRAME_REGION);
    if (!region || !region->region.opened_here)
        return;
    struct team *team = region->region.team;
    if (has_arrived(self, region))
        team_note_work(team, last_arrival_ticks(self, region, now_ticks));
    if (UNLIKELY(counters_are_on) && region->region.in_body)
        counters_close_region();
    end_visit(self, region, now_ticks);
    atomic_store_explicit(&team_end_of(team)->ticks, now_ticks, memory_order_release);
}

void region_leave_as_worker(struct recorder *self, uint64_t now_ticks)
{
    struct team *team = atomic_load_explicit(&self->worker_of, memory_order_relaxed);
    if (!team)
        return;
    struct frame *region = self->root + 1;
    while (region <= self->top && region->kind != FRAME_REGION)
        region++;
    if (region <= self->top)
        end_visit(self, region, min_u64(team_end_of(team)->ticks, now_ticks));
    self->scope = (struct scope){.threads = 1};
    atomic_store_explicit(&self->worker_of, NULL, memory_order_release);
}

void region_release_if_ended(struct recorder *other, uint64_t now_ticks)
{
    const struct team *team = other->worker_of;
    if (team && !team_is_running(team))
        region_leave_as_worker(other, now_ticks);
}
