#include "common/sources/last_stacks/note.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/process/phase.h"
#include "common/core/process/this_process.h"
#include "common/sources/last_stacks/snapshots.h"

#include <unistd.h>

struct own_walk {
    struct call_stack stack;
    struct walk_cache cache;
};

static bool has_stack_of_call(const struct thread_snapshots *own, struct thread_position position)
{
    return position_fixes_stack(position) && own->fixed_call == position_key(position);
}

static void write_own(struct thread_snapshots *own, const struct sighting *sighting)
{
    if (snapshot_write(&own->own, this_thread, sighting) &&
        position_fixes_stack(sighting->position))
        own->fixed_call = position_key(sighting->position);
}

/* NULL if the thread is to write none. */
static struct thread_snapshots *own_snapshots(void)
{
    struct thread_snapshots *own = snapshots_of(this_thread);
    return own && own->quiet_until_ticks && clock_real_ticks() < own->quiet_until_ticks ? NULL
                                                                                        : own;
}

void last_stack_note_sample(const struct call_stack *stack, enum sample_state state)
{
    struct thread_snapshots *own = own_snapshots();
    if (!own || state == SAMPLE_IDLE || state == SAMPLE_PROFILER)
        return;
    struct sighting sighting = {stack, thread_position_of(this_thread->record),
                                activity_in_state((int)state), REASON_UNKNOWN, clock_real_ticks()};
    own->sampled_ticks = sighting.held_ticks;
    if (!has_stack_of_call(own, sighting.position))
        write_own(own, &sighting);
}

struct request {
    struct registers registers;
    struct sighting sighting;
};

static void walk_and_write(void *argument)
{
    struct request *request = argument;
    /* A handler of SIGALRM may jump out. */
    signals_mask(SIG_BLOCK, ALL_SIGNALS);
    struct thread_snapshots *own = snapshots_of(this_thread);
    if (!own->workspace)
        own->workspace = memory_map(sizeof *own->workspace);
    if (!own->workspace)
        return;
    struct call_stack *stack = &own->workspace->stack;
    struct walk walk;
    walk.registers = request->registers;
    walk_begin(&walk, &own->workspace->cache);
    call_stack_collect(stack, &walk, REACH_THREAD_START);
    /* First, so that a return from main() leaves no frame. */
    stack->outer -= stack->is_complete;
    call_stack_end_at_call(stack, call_stack_has_owner(stack, OWNER_MPI_WRAPPERS));
    stack->outer += stack->is_complete && stack->inner < stack->outer;
    call_stack_drop_start(stack);
    request->sighting.stack = stack;
    write_own(own, &request->sighting);
}

static void note_here(enum last_activity activity, enum sleep_reason reason)
{
    const struct thread_snapshots *own = snapshots_of(this_thread);
    if (!own || surroundings_depth)
        return;
    struct request request;
    request.sighting = (struct sighting){NULL, thread_position_of(this_thread->record), activity,
                                         reason, HELD_UNTIL_NOW};
    if (has_stack_of_call(own, request.sighting.position))
        return;
    if (activity == LAST_MPI)
        request.sighting.held_ticks = clock_real_ticks();
    registers_from_here(&request.registers);
    alternate_stack_run(walk_and_write, &request);
}

void last_stack_note_call(void)
{
    note_here(LAST_MPI, REASON_UNKNOWN);
}

static void note_end(enum last_activity activity, uint64_t quiet_until_ticks)
{
    struct thread_snapshots *own = own_snapshots();
    if (!own || this_process.record->end[0] || this_process.record->pid != getpid())
        return;
    own->quiet_until_ticks = quiet_until_ticks;
    note_here(activity, REASON_UNKNOWN);
}

void last_stack_note_exit(void)
{
    if (phase_is_of_rank(phase_now()))
        note_end(LAST_EXIT, UINT64_MAX);
}

void last_stack_note_abort(void)
{
    /* The program may catch the signal and go on. */
    enum { HANDLERS_NS = 2 * NS_PER_S };
    if (this_thread)
        note_end(LAST_ABORT, clock_real_ticks() + clock_ns_to_ticks(HANDLERS_NS));
}

void last_stack_note_sleep(enum sleep_reason reason)
{
    /* A poll() whose pipe is ready takes less time than a walk, so a run of those gets few. */
    enum { GAP_NS = 2000000, MOST_IN_A_ROW = 50 };
    struct thread_snapshots *own = own_snapshots();
    uint64_t now_ticks = clock_real_ticks();
    if (!own || now_ticks < own->next_sleep_ticks || profiling_is_stopped)
        return;
    uint64_t gap_ticks = clock_ns_to_ticks(GAP_NS);
    own->next_sleep_ticks =
        max_u64(own->next_sleep_ticks, excess_u64(now_ticks, MOST_IN_A_ROW * gap_ticks)) +
        gap_ticks;
    note_here(LAST_BLOCKED, reason);
}

void last_stack_note_waking(void)
{
    struct thread_snapshots *own = own_snapshots();
    if (own)
        snapshots_close(&own->own, clock_real_ticks());
}
