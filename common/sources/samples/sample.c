#include "common/sources/samples/sample.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/off_cpu.h"
#include "common/core/signal_stack.h"
#include "common/core/thread.h"
#include "common/sources/io/calls.h"
#include "common/sources/last_stacks/note.h"
#include "common/sources/mpi/source.h"
#include "common/sources/openmp/source.h"
#include "common/sources/samples/rows.h"
#include "common/sources/samples/sampler.h"
#include "common/sources/timeline/recorder.h"
#include "common/sources/trace/events.h"

_Static_assert((int)SAMPLE_IDLE == THREAD_IDLE && (int)SAMPLE_PROFILER == THREAD_ABSENT,
               "a ledger's state must read as a sample's");

_Atomic uint16_t sample_epoch;

struct interruption {
    const ucontext_t *context;
    struct sampler *sampler;
    struct sample_weight weight;
    uint64_t cpu_ns; /* 0 if it was not read */
    uint64_t real_ticks;
};

/* The ledger does not know of calls that are not timed, so the wrappers are asked. A wrapper's
 * frame below the stack pointer is stale: an exception has left that call. */
static bool is_in_mpi(const struct registers *registers)
{
    const void *frame = mpi_wrapper_frame();
    return frame && (uintptr_t)frame >=
                        alternate_stack_program_stack_pointer(registers->values[REGISTER_SP]);
}

static enum sample_state state_by_ledger(const struct openmp_context *openmp,
                                         const struct registers *registers)
{
    if (openmp->is_recording)
        return SAMPLE_PROFILER;
    if (openmp->is_offloading)
        return SAMPLE_OFFLOAD;
    if (openmp->is_idle)
        return SAMPLE_IDLE;
    if (openmp->is_waiting)
        return SAMPLE_OPENMP_WAIT;
    enum sample_state state =
        this_thread ? (enum sample_state)this_thread->record->ledger.state : SAMPLE_USEFUL;
    if (state == SAMPLE_USEFUL && io_is_in_call(registers->values[REGISTER_SP]))
        return SAMPLE_IO;
    return state == SAMPLE_USEFUL && is_in_mpi(registers) ? SAMPLE_MPI : state;
}

static bool is_openmp_scheduling(const struct call_stack *stack, uint64_t time_ns)
{
    bool (*listener)(const void *, uint64_t) = openmp_sample_listener;
    const void *call = listener ? call_stack_openmp_call(stack) : NULL;
    return call && listener(call, time_ns);
}

static enum sample_state state_by_code(enum sample_state state, const struct call_stack *stack,
                                       uint64_t time_ns)
{
    if (state == SAMPLE_USEFUL && is_openmp_scheduling(stack, time_ns))
        return SAMPLE_OPENMP_OVERHEAD;
    enum code_owner owner = call_stack_owner(stack);
    if (owner > OWNER_OPENMP)
        return SAMPLE_PROFILER;
    return state == SAMPLE_USEFUL && owner == OWNER_OPENMP ? SAMPLE_OPENMP_OVERHEAD : state;
}

static enum walk_reach reach_in(enum sample_state state)
{
    return state == SAMPLE_IDLE || state == SAMPLE_PROFILER ? REACH_ONE_FRAME : REACH_THREAD_START;
}

static struct frame_record store_whole_stack(struct sampler *sampler, enum sample_state state,
                                             struct frame_record opened_by)
{
    if (state != SAMPLE_USEFUL)
        call_stack_end_at_call(&sampler->workspace->stack, state == SAMPLE_MPI);
    call_stack_drop_start(&sampler->workspace->stack);
    return call_stack_store(&sampler->workspace->stack, opened_by, &sampler->store);
}

static struct frame_record store_stack(struct sampler *sampler, enum sample_state state,
                                       struct frame_record opened_by)
{
    /* Of MPI's init, the report lists the library's own functions. */
    if (state == SAMPLE_MPI && sample_epoch == 0) {
        struct call_stack *stack = &sampler->workspace->stack;
        stack->outer = stack->inner + 1;
        stack->is_complete = true;
        return call_stack_store(stack, (struct frame_record){0}, &sampler->store);
    }
    return reach_in(state) == REACH_THREAD_START ? store_whole_stack(sampler, state, opened_by)
                                                 : (struct frame_record){0};
}

static void keep(struct sampler *sampler, struct sample_record sample)
{
    struct thread *thread = this_thread;
    sample.thread = thread ? thread->record->number : OTHER_THREAD | sampler->number;
    sample.epoch = sample_epoch;
    sample.named_region = thread ? thread->named_region : 0;
    __atomic_store_n(&(thread ? thread : threads_first())->record->seen_ticks, clock_ticks(),
                     __ATOMIC_RELAXED);
    if (!thread && sample.state != SAMPLE_USEFUL)
        return;
    if (sample.frame.stack != NO_STACK && !store_takes_whole(&sampler->store, &sample))
        sample.frame = call_stack_store_innermost(&sampler->workspace->stack, &sampler->store);
    store_sample(&sampler->store, &sample);
    if (thread && tracer_of(thread) && sample.state == SAMPLE_USEFUL && sample.weight.time_ns)
        trace_sample(tracer_of(thread), sample.frame.stack, sample.weight.time_ns);
}

/* Puts the sample on the program's line that made the call. */
static struct frame_record store_as_callers_work(struct sampler *sampler, struct walk *walk,
                                                 struct frame_record opened_by)
{
    struct call_stack *stack = &sampler->workspace->stack;
    call_stack_collect(stack, walk, REACH_THREAD_START);
    call_stack_end_at_call(stack, true);
    call_stack_drop_start(stack);
    return call_stack_store(stack, opened_by, &sampler->store);
}

/* Up to now. The real clock is cheaper to read, but also counts any time without a core. */
static uint64_t time_in_handler_ns(const struct interruption *interruption)
{
    uint64_t ticks = clock_real_ticks() - interruption->real_ticks;
    uint64_t allowed_ticks = interruption->sampler->allowed_ticks;
    if (ticks <= allowed_ticks)
        return ticks * ALLOWED_SAMPLE_NS / max_u64(allowed_ticks, 1);
    return interruption->cpu_ns ? excess_u64(cpu_time_ns(0), interruption->cpu_ns) : 0;
}

static void charge_for_stack(const struct interruption *interruption)
{
    uint64_t ns = time_in_handler_ns(interruption);
    if (ns > ALLOWED_SAMPLE_NS)
        cost_limit_charge(&interruption->sampler->limit, ns);
}

static void record_sample(void *argument)
{
    const struct interruption *interruption = argument;
    struct sampler *sampler = interruption->sampler;
    struct openmp_context openmp = openmp_context_now();
    struct walk walk;
    registers_from_signal(&walk.registers, interruption->context);
    enum sample_state state = state_by_ledger(&openmp, &walk.registers);
    /* A signal that the thread had blocked arrives then, with time that was spent elsewhere. */
    bool has_place = !registers_follow_sigprocmask(&walk.registers);
    walk_begin(&walk, &sampler->workspace->cache);
    struct sample_record sample = {.region = openmp.region, .weight = interruption->weight};
    bool (*is_work)(void) = mpi_queries.is_programs_work;
    if (state == SAMPLE_MPI && is_work && is_work()) {
        sample.state = SAMPLE_USEFUL;
        sample.frame = store_as_callers_work(sampler, &walk, openmp.opened_by);
    } else {
        call_stack_collect(&sampler->workspace->stack, &walk, reach_in(state));
        sample.state =
            (uint16_t)state_by_code(state, &sampler->workspace->stack, sample.weight.time_ns);
        if (has_place)
            sample.frame = store_stack(sampler, sample.state, openmp.opened_by);
    }
    keep(sampler, sample);
    if (has_place)
        last_stack_note_sample(&sampler->workspace->stack, sample.state);
    charge_for_stack(interruption);
    /* It keeps the state file current, and a hypervisor's pauses apart from any later sleep. */
    if (this_thread)
        off_cpu_check(&this_thread->record->ledger, clock_ticks());
    else if (sample.state == SAMPLE_USEFUL)
        timeline_add_sample(sample.weight.time_ns);

    if (sampler->missed.time_ns || sampler->missed.events)
        keep(sampler, (struct sample_record){.state = SAMPLE_PROFILER, .weight = sampler->missed});
    sampler->missed = (struct sample_weight){0};
}

/* The stack that the kernel chose may be the program's, with little room left. */
static void record_on_own_stack(struct interruption *interruption)
{
    uintptr_t depth =
        (uintptr_t)interruption->sampler->workspace - (uintptr_t)__builtin_frame_address(0);
    if (depth < HANDLER_STACK_BYTES)
        record_sample(interruption);
    else
        call_on_stack(interruption, record_sample, interruption->sampler->workspace);
}

void sample_add_unplaced(struct sampler *sampler, uint64_t time_ns)
{
    if (!time_ns || atomic_exchange(&sampler->busy, true))
        return;
    struct openmp_context openmp = openmp_context_now();
    struct registers registers = {.values[REGISTER_SP] = 1}; /* below any call's frame */
    if (sampling_is_open)
        keep(sampler,
             (struct sample_record){.state = (uint16_t)state_by_ledger(&openmp, &registers),
                                    .region = openmp.region,
                                    .weight = {.samples = 1, .time_ns = time_ns}});
    sampler->busy = false;
}

static struct weighing weigh_signal(struct sampler *sampler, const siginfo_t *signal,
                                    const struct interrupted_code *code)
{
    struct weighing weighing = {0};
    if (!atomic_exchange(&sampler->triggers_are_locked, true)) {
        weighing = triggers_weigh(&sampler->triggers, signal, code);
        sampler->triggers_are_locked = false;
    }
    return weighing;
}

/* The timers count the handler's time, but no sample can land in it. So whenever that time adds up
 * to a period, the next sample is the profiler's. So is one that comes as the handler returns,
 * after a stack that took longer than the period. */
static bool stands_for_handler(const struct interruption *interruption)
{
    struct sampler *sampler = interruption->sampler;
    uint64_t handler_ns = sampler->handler_ns, time_ns = interruption->weight.time_ns;
    if (interruption->weight.event_samples ||
        (handler_ns < time_ns &&
         interruption->real_ticks - sampler->sampled_ticks >= sampler->allowed_ticks / 2))
        return false;
    sampler->handler_ns = excess_u64(handler_ns, time_ns);
    return true;
}

static void record_within_limit(struct interruption *interruption)
{
    struct sampler *sampler = interruption->sampler;
    struct sample_weight *weight = &interruption->weight;
    if (weight->time_ns && !(weight->time_ns = cost_limit_admit(&sampler->limit, weight->time_ns)))
        return;
    record_on_own_stack(interruption);
    sampler->handler_ns += time_in_handler_ns(interruption);
    sampler->sampled_ticks = clock_real_ticks();
}

void sample_add_put_off(struct sampler *sampler)
{
    sample_add_unplaced(sampler, atomic_exchange(&sampler->limit.put_off_ns, 0));
}

void sample_take(struct sampler *sampler, const siginfo_t *signal, const ucontext_t *context)
{
    struct registers registers;
    registers_from_signal(&registers, context);
    struct interrupted_code code = {registers.values[REGISTER_PC], registers.values[REGISTER_SP],
                                    signal_follows_system_call(context)};
    struct weighing weighing = weigh_signal(sampler, signal, &code);
    /* The triggers are still armed for a moment at each end of a stop. */
    if (clock_is_halted())
        return;
    sample_add_unplaced(sampler, weighing.unplaced_ns);
    struct interruption interruption = {context, sampler, weighing.weight, weighing.cpu_ns,
                                        clock_real_ticks()};
    if (!interruption.weight.samples && !interruption.weight.event_samples)
        return;
    if (!sampler->allowed_ticks)
        sampler->allowed_ticks = clock_ns_to_ticks(ALLOWED_SAMPLE_NS);
    /* ThreadSanitizer delays handlers, and may run one inside a hold. */
    if (surroundings_depth || stands_for_handler(&interruption) ||
        atomic_exchange(&sampler->busy, true)) {
        sample_weight_add(&sampler->missed, interruption.weight);
        return;
    }
    if (sampling_is_open)
        record_within_limit(&interruption);
    sampler->busy = false;
}
