#include "libmpiprof/backend/call.h"

#include "common/core/process.h"
#include "common/sources/python/sites.h"
#include "common/sources/samples/own_stack.h"
#include "libmpiprof/backend/callers.h"
#include "libmpiprof/backend/errors.h"
#include "libmpiprof/backend/stopped.h"

static const struct {
    const char *name;
    enum mpi_function counted_as;
    enum call_class call_class;
} functions[FUNCTION_COUNT] = {
#define MPI_FUNCTION(name, counted_as, call_class)                                                 \
    {"MPI_" #name, FUNCTION_##counted_as, call_class},
#include "generated/mpi_functions.def"
#undef MPI_FUNCTION
};

struct mpi_site_record *call_add_site(struct thread *thread, uint64_t key)
{
    errors_note_thread(thread);
    struct mpi_site_record *site =
        site_add(thread, RECORD_MPI_SITE, key, functions[site_key_id(key) - 1].name, sizeof *site);
    if (site) {
        site->named_region = thread->named_region;
        site->identity = (uintptr_t)site;
    }
    return site;
}

/* A callback that ends in an MPI call jumps to it, so the call seems to come from the MPI. MPI's
 * own callbacks do that too, but only to free local objects. */
static bool may_end_a_callback(enum mpi_function function)
{
    enum call_class call_class = functions[function].call_class;
    return call_context.runs_callbacks && call_class != CLASS_LOCAL && call_class != CLASS_QUERY;
}

static bool find_site(struct call *call, enum mpi_function function, const void *return_address)
{
    call->site_key = mpi_site_key(functions[function].counted_as, return_address);
    call->thread = this_thread;
    call->site = call->thread ? site_find(call->thread, RECORD_MPI_SITE, call->site_key) : NULL;
    if (call->site)
        return true;
    if (!call->thread && !process_start())
        return false;
    enum caller caller = caller_at(this_thread, return_address);
    if (caller == CALLER_PYTHON)
        call->site_key =
            site_key(site_key_id(call->site_key), python_site_of_mpi_call(return_address));
    else if (caller != CALLER_PROGRAM && !(caller == CALLER_MPI && may_end_a_callback(function)))
        return false;
    call->thread = thread_attach(ROLE_APPLICATION);
    call->site = call->thread ? call_site(call->thread, call->site_key) : NULL;
    return call->site != NULL;
}

static void allow_quick_calls(const struct call *call)
{
    if (call->tracer || calls_may_be_quick || callers_are_exact || profiling_is_stopped)
        return;
    calls_may_be_quick = true;
    /* A stop may have come in between. */
    if (profiling_is_stopped)
        calls_may_be_quick = false;
}

/* Within a call's time, a write of the trace would pass for a long call of that site, whose calls
 * would then all be timed until the next write. */
static void make_room_in_trace(struct tracer *tracer)
{
    trace_set_busy(tracer, true);
    if (!trace_has_room(&tracer->events, TRACE_ENTER_ROOM))
        trace_make_room(tracer, TRACE_ENTER_ROOM);
    trace_set_busy(tracer, false);
}

static uint64_t cpu_wait_in_mpi_ticks(const struct thread *thread)
{
    return thread->record->ledger.off_cpu.cpu_wait_ticks[THREAD_MPI];
}

bool call_enter(struct call *call, enum mpi_function function, const void *return_address)
{
    call->target = call_take_target(function);
    call_context_check((uintptr_t)&call->frame);
    if (call_context_is_in_binding()) {
        if (call_context.awaited != functions[function].counted_as + 1)
            return false;
        call_context.awaited = 0;
        return_address = call_context.fortran_return_address;
    }
    if (!find_site(call, function, return_address))
        return false;
    call->tracer = tracer_of(call->thread);
    allow_quick_calls(call);
    call->is_traced = call->tracer && !call->tracer->is_busy;
    /* The report of the job will have to say where it aborted. */
    if (profiling_is_stopped && function != FUNCTION_Abort) {
        call->site = stopped_call_site(call->thread);
        call->is_traced = false;
    }
    if (!call->site)
        return false;
    if (call->is_traced)
        make_room_in_trace(call->tracer);

    struct thread_record *record = call->thread->record;
    call->call_class = functions[function].call_class;
    call->function = function;
    call->outer = call_context;
    call->outer_call = record->call & CALL_HAS_RETURNED ? 0 : record->call;
    call_context = (struct call_context){.runs_callbacks = call->call_class == CLASS_CALLBACKS,
                                         .is_programs_work = function_is_programs_work(function)};
    call_frame_push(&call->frame);
    if (call->call_class != CLASS_QUERY)
        record->call = (uintptr_t)call->site;
    /* Untimed calls are taken to run in useful work, which those inside another call do not. */
    call->is_sample =
        record->ledger.state != THREAD_MPI && call_may_be_skipped(call, call->call_class);
    call->timed = !call->is_sample || !timing_skips_call(&call->site->timing);
    call->coarse_at_start = coarse_clock_read();
    if (call->timed) {
        call_start_clock(call, ledger_clock_for_sample(&record->ledger));
        call->state = function_is_programs_work(function) ? record->ledger.state : THREAD_MPI;
        call->outer_state = ledger_switch(&record->ledger, call->state, call->start_ticks);
        call->cpu_wait_ticks = cpu_wait_in_mpi_ticks(call->thread);
    }
    call->awaiting_words = 0;
    /* A signal handler may jump out at any time, and from here on that leads to call_leave(). */
    atomic_signal_fence(memory_order_seq_cst);
    call_context.is_general = true;
    if (call->is_traced)
        trace_enter(call->tracer, call->site, call_site_word(call->tracer, call->site, function),
                    call->timed ? call->start_ticks : clock_ticks());
    return true;
}

void call_learn_large_count(struct mpi_site_record *site, uint64_t count, uint64_t bytes)
{
    if (!count || !bytes)
        return;
    uint64_t large_count = (LARGE_TRANSFER_BYTES - 1) / max_u64(bytes / count, 1) + 1;
    site->large_count = min_u64(site->large_count, large_count);
}

/* Programs read the clock around each piece of work, so a timed call finds our code cold, and costs
 * many times its price. Its time changes no state, and a few thousand calls give that well. */
static void thin_out_clock_reads(const struct call *call)
{
    enum { ENOUGH_TIMED_CALLS = 4096 };
    struct mpi_site_record *site = call->site;
    if (!function_is_programs_work(call->function) || timing_is_exact ||
        site->timing.timed_calls < ENOUGH_TIMED_CALLS)
        return;
    site->sampled_timing.credit_ticks = 0;
    site->timing.calls_to_skip = timing_choose_skip(
        &site->sampled_timing, &call->thread->record->ledger, &call->thread->random);
}

static void sample_timing(struct call *call)
{
    struct mpi_site_record *site = call->site;
    if (!site->large_count)
        site->large_count = LARGE_TRANSFER_BYTES;
    if (!call->is_sample) {
        untimed_leave_out(&site->sampled_timing);
        return;
    }
    struct sampled_call sampled = {
        &site->timing, &site->sampled_timing, &call->thread->record->ledger,
        call->state,   call->coarse_at_start, coarse_clock_read()};
    /* A call that was long only because it lost its core earns no credit. On a busy host, the calls
     * timed for that would lose theirs in turn, until all of them were timed. */
    uint64_t *credit_ticks = &site->sampled_timing.credit_ticks, earlier_ticks = *credit_ticks;
    uint64_t lost_ticks = excess_u64(cpu_wait_in_mpi_ticks(call->thread), call->cpu_wait_ticks);
    bool was_preempted = lost_ticks > call->ticks - call->ticks / 8;
    call->ticks += untimed_end_gap(&sampled, call->ticks, &call->thread->random);
    if (was_preempted)
        *credit_ticks = min_u64(*credit_ticks, earlier_ticks);
    thin_out_clock_reads(call);
}

static void leave_timed(struct call *call)
{
    uint64_t now_ticks = clock_ticks();
    if (call->is_traced)
        call_leave_trace(call, now_ticks);
    struct thread *thread = call->thread;
    ledger_switch(&thread->record->ledger, call->outer_state, now_ticks);
    call->ticks = excess_u64(now_ticks - call->start_ticks, call_context.nested_ticks);
    timing_add(&call->site->timing, call->ticks);
    call_context_restore(&call->outer, now_ticks - call->start_ticks);
    if (call->call_class != CLASS_QUERY)
        thread->record->returned_ticks = now_ticks;
    else
        thread->record->wait.has_timed_query = true;
    if (class_is_sampled(call->call_class))
        sample_timing(call);
    SITE_NOTE_CALLER(call->site, SITE_MPI);
    if (callers_are_exact)
        timing_pay(&call->site->sampled_timing, clock_ticks() - now_ticks);
}

void call_note_step(struct mpi_site_record *site, uint64_t coarse_at_start)
{
    /* The call may have forked. */
    if (!this_thread)
        return;
    struct sampled_call sampled = {
        &site->timing, &site->sampled_timing, &this_thread->record->ledger,
        THREAD_MPI,    coarse_at_start,       coarse_clock_read()};
    ledger_bring_to_now(sampled.ledger);
    untimed_note_step(&sampled);
    SITE_NOTE_CALLER(site, SITE_MPI);
}

void call_leave(struct call *call)
{
    if (call->call_class != CLASS_QUERY)
        call->thread->record->call =
            call->outer_call ? call->outer_call : (uintptr_t)call->site | CALL_HAS_RETURNED;
    call->ticks = 0;
    if (call->timed) {
        leave_timed(call);
        return;
    }
    if (call->is_traced)
        call_leave_trace(call, clock_ticks());
    call_context = call->outer;
    call_check_coarse_clock(call);
}
