#include "common/sources/sleeps/watch.h"

#include "common/core/kernel/scheduler.h"
#include "common/sources/last_stacks/snapshots.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/mpi/source.h"
#include "common/sources/sleeps/sleeper.h"

enum { GAP_NS = 30000000, MOST_LOOKS = 16, MOST_PASSED = 1024 };

/* A thread that was sampled this lately is running, and one that has run this long is not napping.
 */
enum { RUNNING_NS = 10000000 };

static struct {
    struct copied_stack *space;
    struct thread *next;
    uint64_t due_ticks;
} watch;

void watch_open(struct copied_stack *workspace)
{
    watch = (__typeof__(watch)){.space = workspace};
}

struct look {
    const struct thread *thread;
    struct thread_snapshots *kept;
    struct sighting sighting;
    clockid_t cpu_clock;
    int64_t cpu_ns;
};

static bool has_stayed(const struct look *look)
{
    return positions_are_equal(look->sighting.position, thread_position_of(look->thread->record));
}

/* A thread changes neither its stack nor its ledger without using some CPU time. */
static bool still_sleeps(const struct look *look)
{
    return scheduler_cpu_ns(look->cpu_clock) == look->cpu_ns;
}

static void take_sleeper(struct look *look, const struct sleeper *sleeper)
{
    struct copied_stack *space = watch.space;
    if (!stack_copy_take(&space->copy, sleeper->stack_pointer) || !has_stayed(look) ||
        !still_sleeps(look))
        return;
    copied_stack_walk(space, look->thread, sleeper->stack_pointer, sleeper->program_counter);
    if (space->copy.has_moved && !still_sleeps(look))
        return;
    struct sighting *sighting = &look->sighting;
    if (sighting->activity == LAST_COMPUTE && !position_is_in_call(sighting->position))
        sighting->activity = space->walk.stack.is_in_wait ? LAST_OPENMP : LAST_BLOCKED;
    sighting->reason = sleeper_reason(sleeper);
    if (snapshot_write(&look->kept->watched, look->thread, sighting))
        look->kept->asleep_cpu_ns = look->cpu_ns;
}

static bool end_at_site(struct call_stack *stack, struct thread_position position)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a site's identity is its address
    struct place site = ((const struct mpi_site_record *)position.call)->label.place;
    return stack->is_complete && call_stack_end_at_place(stack, site);
}

/* The kernel gives no registers of a thread that runs. But the frames above a wrapper's stay as
 * they are, and just below its frame lies the address to which the MPI will return. Words that
 * earlier calls left there look alike, so a walk counts only if it leads through the call's site to
 * the thread's start. */
static void take_callers(struct look *look)
{
    enum { MOST_WRAPPER_BYTES = 4096 };
    struct copied_stack *space = watch.space;
    const struct loaded_code *wrappers =
        code_map_find((uintptr_t)mpi_queries.wrapper_frame, &space->walk.cache.misses);
    uint64_t frame, word;
    space->copy.bytes = 0;
    if (!wrappers || !stack_copy_read(&space->copy, look->kept->wrapper_frame_slot, &frame) ||
        !stack_copy_take(&space->copy, frame - MOST_WRAPPER_BYTES))
        return;
    for (uintptr_t top = frame; top > frame - MOST_WRAPPER_BYTES; top -= sizeof word) {
        if (!stack_copy_read(&space->copy, top - sizeof word, &word) || word <= wrappers->start ||
            word >= wrappers->end)
            continue;
        copied_stack_walk(space, look->thread, top, word - 1);
        if (!end_at_site(&space->walk.stack.frames, look->sighting.position))
            continue;
        if (has_stayed(look))
            snapshot_write(&look->kept->watched, look->thread, &look->sighting);
        return;
    }
}

/* Returns whether the thread is in the same timed MPI call as at its last turn. */
static bool lingers_in_call(struct thread_snapshots *kept, struct thread_position position)
{
    uint64_t before = kept->seen_call;
    kept->seen_call = position_key(position);
    return position_fixes_stack(position) && kept->seen_call == before;
}

static void look_at(struct look *look, bool lingers)
{
    struct thread_snapshots *kept = look->kept;
    const struct kernel_thread *kernel = &look->thread->kernel;
    look->cpu_clock = __atomic_load_n(&kernel->cpu_clock, __ATOMIC_RELAXED);
    look->cpu_ns = scheduler_cpu_ns(look->cpu_clock);
    if (look->cpu_ns == UNKNOWN)
        return;
    if (look->cpu_ns == kept->asleep_cpu_ns) {
        snapshot_confirm(&kept->watched, look->sighting.held_ticks);
        return;
    }
    struct sleeper sleeper;
    bool is_asleep =
        sleeper_read(__atomic_load_n(&kernel->id, __ATOMIC_RELAXED), &sleeper) == SLEEPER_ASLEEP;
    if (!is_asleep && kept->asleep_cpu_ns && look->cpu_ns > kept->asleep_cpu_ns + RUNNING_NS) {
        snapshots_withdraw(&kept->watched);
        kept->asleep_cpu_ns = 0;
    }
    if ((!is_asleep && (!lingers || kept->tried_call == kept->seen_call)) || !sleep_store_enter())
        return;
    if (is_asleep) {
        take_sleeper(look, &sleeper);
    } else {
        kept->tried_call = kept->seen_call;
        kept->asleep_cpu_ns = 0;
        take_callers(look);
    }
    sleep_store_leave();
}

static bool has_stack_of_call(const struct thread_snapshots *kept, struct thread_position position)
{
    const struct snapshot *latest = kept->watched.latest;
    return position_fixes_stack(position) &&
           (kept->fixed_call == position_key(position) ||
            (latest && positions_are_equal(latest->position, position)));
}

/* Returns whether the thread needed a look. */
static bool take_turn(const struct thread *thread, uint64_t now_ticks, uint64_t running_ticks)
{
    struct thread_snapshots *kept = snapshots_of(thread);
    struct thread_position position = thread_position_of(thread->record);
    if (!kept || position.state == THREAD_IDLE || position.state == THREAD_ABSENT ||
        has_stack_of_call(kept, position))
        return false;
    bool lingers = lingers_in_call(kept, position);
    if (!lingers && now_ticks < kept->sampled_ticks + running_ticks)
        return false;
    struct sighting sighting = {&watch.space->walk.stack.frames, position,
                                activity_in_state((int)position.state), REASON_UNKNOWN, now_ticks};
    look_at(&(struct look){thread, kept, sighting, 0, 0}, lingers);
    return true;
}

void watch_threads(void)
{
    uint64_t now_ticks = clock_real_ticks();
    if (now_ticks < watch.due_ticks)
        return;
    watch.due_ticks = now_ticks + clock_ns_to_ticks(GAP_NS);
    uint64_t running_ticks = clock_ns_to_ticks(RUNNING_NS);
    if (!watch.next)
        watch.next = threads_first();
    for (int passed = 0, looked = 0; watch.next && passed < MOST_PASSED && looked < MOST_LOOKS;
         passed++, watch.next = watch.next->next)
        looked += take_turn(watch.next, now_ticks, running_ticks);
}
