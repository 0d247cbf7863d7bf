#include "common/sources/calls/shadow_stack.h"

#include "common/base/kernel_memory.h"
#include "common/base/memory.h"
#include "common/base/table.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/module.h"
#include "common/core/process.h"
#include "common/core/state_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { FIRST_DEPTH = 512, LONGEST_PROLOGUE_BYTES = 512, ARCS_MAPPED_AT_ONCE = 1024 };

ALWAYS_INLINE size_t arc_bucket(uintptr_t caller, uintptr_t callee)
{
    return table_hash(callee ^ caller << 16) % ARC_BUCKETS;
}

/* NULL if arcs_add() must supply it. */
ALWAYS_INLINE struct arc *arcs_find(const struct arcs *arcs, uintptr_t caller, uintptr_t callee)
{
    struct arc *arc = arcs->buckets[arc_bucket(caller, callee)];
    while (arc && (arc->callee != callee || arc->caller != caller))
        arc = arc->next_in_bucket;
    return arc;
}

static struct arc *take_spare(struct arcs *arcs)
{
    if (arcs->spare_count == 0) {
        arcs->spare = memory_map(ARCS_MAPPED_AT_ONCE * sizeof *arcs->spare);
        if (!arcs->spare)
            return NULL;
        arcs->spare_count = ARCS_MAPPED_AT_ONCE;
    }
    arcs->spare_count--;
    return arcs->spare++;
}

static struct arc *first_into_callee(struct arcs *arcs, struct arc *added)
{
    struct arc **bucket = &arcs->by_callee[arc_bucket(0, added->callee)];
    for (struct arc *arc = *bucket; arc; arc = arc->next_by_callee)
        if (arc->callee == added->callee)
            return arc;
    added->record->callee = module_place_of(added->callee);
    added->next_by_callee = *bucket;
    *bucket = added;
    return added;
}

/* `into_caller` is any arc whose callee is the caller. NULL when out of memory. Keeps errno. */
static NOT_INLINE struct arc *arcs_add(struct arcs *arcs, const struct arc *into_caller,
                                       uintptr_t callee)
{
    struct arc *arc = take_spare(arcs);
    struct call_arc_record *record =
        arc ? state_file_add_record(&arcs->open_block, RECORD_CALL_ARC, sizeof *record, 0) : NULL;
    if (!record)
        return NULL;
    struct arc **bucket = &arcs->buckets[arc_bucket(into_caller->callee, callee)];
    *arc = (struct arc){callee, into_caller->callee, *bucket, .record = record};
    arc->first_into_callee = first_into_callee(arcs, arc);
    record->callee = arc->first_into_callee->record->callee;
    record->caller = into_caller->record->callee;
    *bucket = arc;
    return arc;
}

ALWAYS_INLINE void start_watch(struct stopwatch *watch, uint64_t now_ticks)
{
    __atomic_store_n(&watch->since_ticks, now_ticks, __ATOMIC_RELAXED);
}

ALWAYS_INLINE void stop_watch(struct stopwatch *watch, uint64_t now_ticks)
{
    uint64_t ticks = watch->ticks + excess_u64(now_ticks, watch->since_ticks);
    __atomic_store_n(&watch->since_ticks, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&watch->ticks, ticks, __ATOMIC_RELEASE);
}

ALWAYS_INLINE void push(struct shadow_stack *stack, struct open_call call, uint64_t now_ticks)
{
    struct call_arc_record *record = call.arc->record;
    stop_watch(&stack->top->arc->record->self, now_ticks);
    *++stack->top = call;
    record->calls += !atomic_load_explicit(&profiling_is_stopped, memory_order_relaxed);
    if (call.arc->first_into_callee->open_calls++ == 0)
        start_watch(&record->total, now_ticks);
    start_watch(&record->self, now_ticks);
}

ALWAYS_INLINE void pop(struct shadow_stack *stack, uint64_t now_ticks)
{
    struct arc *arc = stack->top--->arc;
    stop_watch(&arc->record->self, now_ticks);
    if (--arc->first_into_callee->open_calls == 0)
        stop_watch(&arc->record->total, now_ticks);
    start_watch(&stack->top->arc->record->self, now_ticks);
}

ALWAYS_INLINE void pop_through(struct shadow_stack *stack, const struct open_call *last,
                               uint64_t now_ticks)
{
    while (stack->top >= last)
        pop(stack, now_ticks);
}

bool shadow_stack_init(struct shadow_stack *stack)
{
    stack->top = stack->base = memory_map(FIRST_DEPTH * sizeof *stack->base);
    if (!stack->base)
        return false;
    stack->end = stack->base + FIRST_DEPTH;
    stack->base_arc.record = &stack->base_record;
    *stack->base = (struct open_call){.arc = &stack->base_arc, .stack = UINTPTR_MAX};
    return true;
}

static COLD bool deepen(struct shadow_stack *stack)
{
    size_t depth = (size_t)(stack->end - stack->base), bytes = depth * sizeof *stack->base;
    struct open_call *moved = memory_map(2 * bytes);
    if (!moved)
        return false;
    memcpy(moved, stack->base, bytes);
    kernel_munmap(stack->base, bytes);
    stack->top = moved + (stack->top - stack->base);
    stack->base = moved;
    stack->end = moved + 2 * depth;
    return true;
}

/* An inlined call has the return address of the function that it is in. So has the next function to
 * be called through the same pointer, but that one calls the hook from its own prologue. */
ALWAYS_INLINE bool is_inlined_in(const struct open_call *host, const struct hook_call *call)
{
    uintptr_t prologue_bytes = call->hook_site - call->function;
    bool from_prologue = prologue_bytes < LONGEST_PROLOGUE_BYTES &&
                         host->body_hook_site - call->function >= prologue_bytes;
    return call->call_site == host->call_site && call->stack <= host->stack &&
           call->hook_site != host->body_hook_site && !from_prologue;
}

/* One copy of an inlined function cannot be open twice in one frame. */
ALWAYS_INLINE void close_earlier_copy(struct shadow_stack *stack, const struct hook_call *call,
                                      uint64_t now_ticks)
{
    for (const struct open_call *open = stack->top; open->hook_site != open->body_hook_site; open--)
        if (UNLIKELY(open->hook_site == call->hook_site))
            pop_through(stack, open, now_ticks);
}

/* A callee's return address lies below its caller's frame. The search ends there at the latest, so
 * it reads only the callee's own frame. */
__attribute__((no_sanitize_address)) static bool returns_below(const struct open_call *caller,
                                                               const struct hook_call *call)
{
    for (uintptr_t slot = call->stack; slot < caller->stack; slot += sizeof slot)
        if (*(const uintptr_t *)slot == call->call_site)
            return true;
    return false;
}

struct unwinding {
    struct registers registers;
    struct walk_cache *cache;
    uintptr_t past;
};

static void unwind(void *argument)
{
    struct unwinding *unwinding = argument;
    int program_errno = errno;
    struct walk walk;
    walk.registers = unwinding->registers;
    walk_begin(&walk, unwinding->cache);
    while (walk.registers.values[REGISTER_SP] <= unwinding->past && walk_next(&walk))
        ;
    unwinding->registers = walk.registers;
    errno = program_errno;
}

/* That search may find a stale copy of the address. The unwinder knows, but is slow. */
COLD static bool is_unwound_past(struct shadow_stack *stack, const struct hook_call *call)
{
    struct unwinding unwinding = {.cache = &stack->walk_cache, .past = call->stack};
    registers_from_here(&unwinding.registers);
    alternate_stack_run_quick(unwind, &unwinding);
    return unwinding.registers.values[REGISTER_SP] > stack->top->stack;
}

/* Closes the calls that the new one cannot be inside. Its arc is NULL if that is new. */
ALWAYS_INLINE struct open_call place_call(struct shadow_stack *stack, const struct hook_call *call,
                                          uint64_t now_ticks)
{
    struct open_call open = {NULL, call->call_site, call->hook_site, call->hook_site, call->stack};
    for (;; pop(stack, now_ticks)) {
        bool inlined = is_inlined_in(stack->top, call);
        if (inlined) {
            close_earlier_copy(stack, call, now_ticks);
            open.body_hook_site = stack->top->body_hook_site;
            open.stack = stack->top->stack;
        }
        open.arc = arcs_find(&stack->arcs, stack->top->arc->callee, call->function);
        bool as_before = open.arc && call->stack < stack->top->stack &&
                         open.arc->step_bytes == stack->top->stack - call->stack;
        if (inlined || as_before || stack->top == stack->base ||
            (returns_below(stack->top, call) && (open.arc || !is_unwound_past(stack, call))))
            return open;
    }
}

enum enter_result shadow_stack_enter(struct shadow_stack *stack, const struct hook_call *call)
{
    uint64_t now_ticks = clock_ticks();
    struct open_call open = place_call(stack, call, now_ticks);
    if (UNLIKELY(!open.arc)) {
        if (!process_start())
            return ENTER_NOT_RECORDING;
        open.arc = arcs_add(&stack->arcs, stack->top->arc, call->function);
        now_ticks = clock_ticks();
    }
    if (UNLIKELY(!open.arc || (stack->top + 1 == stack->end && !deepen(stack))))
        return ENTER_OUT_OF_MEMORY;
    open.arc->step_bytes = stack->top->stack - open.stack;
    push(stack, open, now_ticks);
    return ENTER_COUNTED;
}

void shadow_stack_exit(struct shadow_stack *stack, const struct hook_call *call)
{
    uint64_t now_ticks = clock_ticks();
    uintptr_t last_closed = 0;
    for (; stack->top->stack < call->stack; pop(stack, now_ticks))
        last_closed = stack->top->arc->callee;
    /* A function that ends with a jump to the hook has already given up its frame. */
    if (call->hook_site == call->call_site && last_closed == call->function)
        return;
    const struct open_call *open = stack->top;
    while (open != stack->base && open->arc->callee != call->function)
        open--;
    if (open != stack->base)
        pop_through(stack, open, now_ticks);
}

void shadow_stack_close_all(struct shadow_stack *stack)
{
    pop_through(stack, stack->base + 1, clock_ticks());
}
