#include "libmpiprof/backend/call.h"

#include "common/runtime/process.h"
#include "common/runtime/sampler/sampler.h"
#include "libmpiprof/backend/call_stacks.h"
#include "libmpiprof/backend/callers.h"

FAST_THREAD_LOCAL struct call_context call_context;
atomic_long large_transfers_pending;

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

struct mpi_site_record *call_add_site(struct thread *thread, uint64_t key)
{
    struct mpi_site_record *site =
        site_add(thread, RECORD_MPI_SITE, key, functions[site_key_id(key) - 1].name, sizeof *site);
    if (site)
        site->identity = (uintptr_t)site;
    return site;
}

void call_stop_clock(struct call *call, bool paced)
{
    uint64_t now_ticks = clock_ticks();
    struct thread *thread = call->thread;
    struct mpi_site_record *site = call->site;
    ledger_switch(&thread->record->ledger, call->outer_state, now_ticks);
    uint64_t elapsed_ticks = now_ticks - call->start_ticks;
    uint64_t ticks = excess_u64(elapsed_ticks, call_context.nested_ticks);
    timing_add(&site->timing, ticks);
    if (UNLIKELY(call->has_outer)) {
        call_context_restore(&call->outer, elapsed_ticks);
    } else {
        call_context.frame = NULL;
        call_context.mode = IN_MPI;
    }
    call->ticks = ticks;
    if (paced)
        call->ticks += timing_pace(&site->timing, &site->pacing, ticks, &thread->record->ledger,
                                   THREAD_MPI, &thread->random);
    if (UNLIKELY(sampler_takes_stacks))
        call_stacks_add(call);
}

/* Past the limit on sites, the record is one that all of the function's later sites share. */
static const void *site_or_shared(const struct thread *thread, uint64_t key)
{
    const void *site = site_find(thread, RECORD_MPI_SITE, key);
    return site ? site : site_find(thread, RECORD_MPI_SITE, site_key(site_key_id(key), NULL));
}

/* The stack grows down, so a call made from inside another has the lower frame. A deeper call after
 * an abandoned one has that too, but the program has most likely written over the old frame. */
static bool is_inside_outer_call(const void *frame)
{
    if ((uintptr_t)frame >= (uintptr_t)call_context.frame)
        return false;
    const struct call *outer = call_context.frame;
    return call_context.mode == IN_FORTRAN_BINDING || !this_thread ||
           (outer->thread == this_thread && outer->site &&
            outer->site == site_or_shared(this_thread, outer->site_key));
}

void call_drop_abandoned(const void *frame)
{
    if (!call_context.frame || is_inside_outer_call(frame))
        return;
    call_context = (struct call_context){0};
    if (this_thread)
        this_thread->record->call |= CALL_HAS_RETURNED;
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

    call->has_outer = true;
    call->outer = call_context;
    uint64_t latest = call->thread->record->call;
    call->outer_call = latest & CALL_HAS_RETURNED ? 0 : latest;
    call_context = (struct call_context){0};
    /* Untimed calls are taken to run in useful work, which those inside another call do not. */
    call_begin(call, functions[function].call_class,
               call->thread->record->ledger.state == THREAD_MPI);
    return true;
}
