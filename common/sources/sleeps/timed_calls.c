#include "common/sources/sleeps/timed_calls.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/scheduler.h"
#include "common/sources/sleeps/sleep_store.h"

/* Timers add this much to any sleep, and a walk costs a tenth of it. */
enum { SHORTEST_NS = 50000 };

_Atomic bool sleeps_are_timed;

static struct sleep_workspace *workspace;

struct timed_call {
    struct registers registers;
    enum sleep_reason reason;
    uint64_t ns;
};

/* A call that found its pipe ready may still have taken long, for want of a core. */
static bool has_slept_again(void)
{
    static int64_t counted;
    int64_t before = counted;
    counted = scheduler_own_sleeps().count;
    return counted != before;
}

static void record_call(void *argument)
{
    const struct timed_call *call = argument;
    /* A handler of SIGALRM may jump out. */
    signals_mask(SIG_BLOCK, ALL_SIGNALS);
    if (!workspace)
        workspace = memory_map(sizeof *workspace);
    if (!workspace || !has_slept_again() || !sleep_store_enter())
        return;
    struct walk walk;
    walk.registers = call->registers;
    walk_begin(&walk, &workspace->cache);
    sleep_stack_collect(&workspace->stack, &walk);
    sleep_record_add(sleep_store_find(this_thread, THREAD_BLOCKED, call->reason, &workspace->stack),
                     call->ns, !workspace->stack.is_in_wait, false);
    sleep_store_leave();
}

void sleep_call_end(uint64_t start_ticks, enum sleep_reason reason)
{
    const struct thread_record *thread = this_thread ? this_thread->record : NULL;
    uint64_t ticks = excess_u64(clock_ticks(), start_ticks);
    last_stack_note_waking();
    if (!thread || thread->role != ROLE_MAIN || thread->ledger.state != THREAD_USEFUL ||
        surroundings_depth)
        return;
    uint64_t shortest_ticks = max_u64(clock_ns_to_ticks(SHORTEST_NS), 1);
    if (ticks < shortest_ticks)
        return;
    struct timed_call call = {.reason = reason,
                              .ns = (uint64_t)((wide_int)ticks * SHORTEST_NS / shortest_ticks)};
    registers_from_here(&call.registers);
    alternate_stack_run(record_call, &call);
}

void sleep_calls_forget(void)
{
    sleeps_are_timed = false;
    workspace = NULL;
}
