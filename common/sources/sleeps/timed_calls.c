#include "common/sources/sleeps/timed_calls.h"

#include "common/base/hash.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/scheduler.h"
#include "common/sources/openmp/source.h"
#include "common/sources/python/sites.h"
#include "common/sources/samples/stack_memo.h"
#include "common/sources/sleeps/sleep_store.h"

#include <errno.h>

/* Timers add this much to any sleep. */
enum { SHORTEST_NS = 50000 };

_Atomic bool sleeps_are_timed;

/* A walk through Python's frames costs as much as a short sleep, so stacks are remembered. */
static struct {
    struct sleep_workspace walk;
    unsigned failed_drafts;
    struct stack_memos memos;
} * workspace;

struct timed_call {
    struct registers registers;
    struct memo_key key;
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

static struct walk *begin_walk(struct walk *walk, const struct timed_call *call)
{
    walk->registers = call->registers;
    walk_begin(walk, &workspace->walk.cache);
    return walk;
}

static void remember(const struct timed_call *call, struct sleep_record *record)
{
    enum { MOST_FAILED_DRAFTS = 64 };
    if (workspace->failed_drafts == MOST_FAILED_DRAFTS)
        return;
    struct call_stack *whole = &workspace->walk.stack.frames;
    struct walk walk;
    call_stack_collect(whole, begin_walk(&walk, call), REACH_THREAD_START);
    struct stack_memo *memo =
        stack_memos_draft(&workspace->memos, call->key, whole, begin_walk(&walk, call));
    workspace->failed_drafts += !memo;
    if (!memo)
        return;
    memo->sleep = record;
    stack_memos_add(&workspace->memos, memo);
}

static void record_call(void *argument)
{
    const struct timed_call *call = argument;
    /* A handler of SIGALRM may jump out. */
    signals_mask(SIG_BLOCK, ALL_SIGNALS);
    if (!workspace)
        workspace = memory_map(sizeof *workspace);
    if (!workspace || !sleep_store_enter())
        return;
    struct sleep_stack *stack = &workspace->walk.stack;
    struct walk walk;
    sleep_stack_collect(stack, begin_walk(&walk, call));
    struct sleep_record *record =
        sleep_store_find(this_thread, THREAD_BLOCKED, call->reason, stack);
    bool has_come_before = record && record->weight.sure_ns;
    sleep_record_add(record, call->ns, !stack->is_in_wait, false);
    if (has_come_before && !stack->is_in_wait)
        remember(call, record);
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
    int program_errno = errno;
    bool has_slept = has_slept_again();
    if (has_slept)
        call.key = (struct memo_key){
            NULL, (uintptr_t)__builtin_frame_address(0),
            hash_add(hash_add(openmp_opened_by(this_thread).stack, this_thread->named_region),
                     reason),
            python_hash_of_callers(false, 0)};
    errno = program_errno;
    const struct stack_memo *memo =
        has_slept && workspace ? stack_memos_find(&workspace->memos, &call.key) : NULL;
    if (memo) {
        sleep_record_add(memo->sleep, call.ns, true, false);
    } else if (has_slept) {
        registers_from_here(&call.registers);
        alternate_stack_run(record_call, &call);
    }
}

void sleep_calls_forget(void)
{
    sleeps_are_timed = false;
    workspace = NULL;
}
