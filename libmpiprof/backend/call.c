#include "libmpiprof/backend/call.h"

#include "common/runtime/process.h"
#include "libmpiprof/backend/callers.h"

FAST_THREAD_LOCAL struct call_context call_context;
atomic_long large_transfers_pending;

/* The time of all calls that this thread has made from inside other calls. */
static FAST_THREAD_LOCAL uint64_t nested_ticks;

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

enum mpi_function function_counted_as(enum mpi_function function)
{
    return functions[function].counted_as;
}

struct mpi_site_record *call_site(struct thread *thread, uint64_t key)
{
    struct mpi_site_record *site = site_find(thread, RECORD_MPI_SITE, key);
    return site ? site
                : site_add(thread, RECORD_MPI_SITE, key, functions[site_key_id(key) - 1].name,
                           sizeof *site);
}

void call_start_clock(struct call *call, enum call_class call_class)
{
    if (call_class == CLASS_CALLBACKS)
        call_context.mode = IN_MPI_WITH_CALLBACKS;
    call->timed = true;
    call->nested_ticks_before = nested_ticks;
    call->site->timing.calls++;
    call->start_ticks = clock_ticks();
    call->outer_state = ledger_switch(&call->thread->record->ledger, THREAD_MPI, call->start_ticks);
}

void call_leave_slowly(struct call *call, enum call_class call_class)
{
    call->ticks = 0;
    if (LIKELY(call->timed)) {
        struct thread *thread = call->thread;
        struct mpi_site_record *site = call->site;
        uint64_t now_ticks = clock_ticks();
        ledger_switch(&thread->record->ledger, call->outer_state, now_ticks);
        uint64_t ticks = now_ticks - call->start_ticks - (nested_ticks - call->nested_ticks_before);
        if (UNLIKELY(call->outer_state == THREAD_MPI))
            nested_ticks += ticks;
        timing_add(&site->timing, ticks);
        if (class_is_paced(call_class))
            ticks += timing_pace(&site->timing, &site->pacing, ticks, &thread->record->ledger,
                                 THREAD_MPI, &thread->random);
        call->ticks = ticks;
    }
    call_context = call->outer;
}

void call_drop_abandoned(const void *frame)
{
    /* The stack grows down, so a call made from inside another has the lower frame. */
    if (!call_context.frame || (uintptr_t)frame < (uintptr_t)call_context.frame)
        return;
    call_context = (struct call_context){0};
    /* When the call was left is unknown, so none of the time since its start is charged to it. */
    if (this_thread && this_thread->record->ledger.state == THREAD_MPI)
        ledger_store(&this_thread->record->ledger.state, THREAD_USEFUL);
}

/* A callback that ends in an MPI call jumps to it, so the call seems to come from the MPI. MPI's
 * own callbacks do that too, but only to free local objects. */
static bool may_end_a_callback(enum mpi_function function)
{
    enum call_class call_class = functions[function].call_class;
    return call_context.mode == IN_MPI_WITH_CALLBACKS && call_class != CLASS_LOCAL &&
           call_class != CLASS_QUERY;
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
    if (caller != CALLER_PROGRAM && !(caller == CALLER_MPI && may_end_a_callback(function)))
        return false;
    call->thread = thread_attach(ROLE_APPLICATION);
    call->site = call->thread ? call_site(call->thread, call->site_key) : NULL;
    return call->site != NULL;
}

bool call_enter_slowly(struct call *call, enum mpi_function function, const void *return_address)
{
    call->target = call_context.by_twin ? mpi_library.twins[function] : mpi_library.next[function];
    call_context.by_twin = false;
    call_drop_abandoned(call);
    if (call_context.mode == IN_FORTRAN_BINDING) {
        if (call_context.awaited != functions[function].counted_as + 1)
            return false;
        call_context.awaited = 0;
        return_address = call_context.fortran_return_address;
    }
    if (!find_site(call, function, return_address))
        return false;

    call->outer = call_context;
    call_context = (struct call_context){.frame = call};
    call->plain = false;
    call->timed = false;
    /* Untimed calls are taken to run in useful work, which those inside another call do not. */
    enum call_class call_class = functions[function].call_class;
    if (call->thread->record->ledger.state == THREAD_MPI ||
        !call_goes_untimed(call->site, call_class))
        call_start_clock(call, call_class);
    return true;
}
