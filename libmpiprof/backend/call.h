/* The start and end of a wrapped call: whether it counts, at which site, and for how long. */
#ifndef MPIPROF_BACKEND_CALL_H
#define MPIPROF_BACKEND_CALL_H

#include "common/profile/mpi_records.h"
#include "common/runtime/site.h"
#include "common/runtime/timing.h"
#include "libmpiprof/backend/abi.h"

#include <stdatomic.h>

enum context_mode {
    IN_MPI,
    IN_MPI_WITH_CALLBACKS,
    IN_FORTRAN_BINDING, /* which makes calls of its own around the one that the program asked for */
};

/* What this thread is in the middle of. Outside MPI, all but nested_ticks is zero. */
struct call_context {
    const void *frame;     /* on the stack of the innermost wrapper */
    uint64_t nested_ticks; /* spent in the calls that it has made in turn */
    const void *fortran_return_address;
    uint16_t awaited; /* the function that the binding stands for, plus one; 0 once it has come */
    uint8_t mode;
    bool by_twin; /* the call now being entered came as PMPI_X */
};
extern FAST_THREAD_LOCAL struct call_context call_context __attribute__((visibility("hidden")));

/* A poll can move a large message, and one such call would escape timing at intervals. */
extern atomic_long large_transfers_pending __attribute__((visibility("hidden")));

struct channel;

struct call {
    void *target; /* the function to call */
    struct thread *thread;
    struct mpi_site_record *site;
    uint64_t site_key;
    uint64_t ticks; /* after call_leave(): its time, with that of the skipped calls before it */

    /* For the rules. */
    MPI_Request *request; /* that the call returns, or NULL */
    bool persistent;
    const struct channel *matched_on; /* where a probe matched the message to be received */
    bool is_from_no_process;
    uint64_t partner; /* that the request will wait for, unless it is a send's */

    /* For entering and leaving. */
    bool timed;
    bool has_outer;
    enum thread_state outer_state;
    uint64_t start_ticks;
    struct call_context outer;
    uint64_t outer_call; /* the site of the call that it is inside, or 0 */
};

ALWAYS_INLINE bool class_is_paced(enum call_class call_class)
{
    return call_class != CLASS_BLOCKING && call_class != CLASS_CALLBACKS;
}

ALWAYS_INLINE bool call_goes_untimed(struct mpi_site_record *site, enum call_class call_class)
{
    return class_is_paced(call_class) &&
           !(call_class == CLASS_POLL &&
             atomic_load_explicit(&large_transfers_pending, memory_order_relaxed)) &&
           timing_skips_call(&site->timing);
}

ALWAYS_INLINE uint64_t mpi_site_key(enum mpi_function counted_as, const void *return_address)
{
    return site_key((uint16_t)(counted_as + 1), return_address);
}

/* Counts the call, and starts its clock if it is to be timed. */
ALWAYS_INLINE void call_begin(struct call *call, enum call_class call_class, bool must_be_timed)
{
    call_context.frame = call;
    if (call_class == CLASS_CALLBACKS)
        call_context.mode = IN_MPI_WITH_CALLBACKS;
    struct mpi_site_record *site = call->site;
    call->timed = must_be_timed || !call_goes_untimed(site, call_class);
    if (call_class != CLASS_QUERY)
        call->thread->record->call = (uintptr_t)site;
    if (call->timed) {
        struct ledger *ledger = &call->thread->record->ledger;
        site->timing.calls++;
        call_context.nested_ticks = 0;
        call->start_ticks = clock_ticks();
        call->outer_state = ledger_switch(ledger, THREAD_MPI, call->start_ticks);
    }
}

bool call_enter_slowly(struct call *call, enum mpi_function function, const void *return_address);

/* Sets call->target. Returns whether the call counts; only then must call_leave() follow. */
ALWAYS_INLINE bool call_enter(struct call *call, enum mpi_function function,
                              enum mpi_function counted_as, enum call_class call_class,
                              const void *return_address)
{
    struct thread *thread = this_thread;
    uint64_t key = mpi_site_key(counted_as, return_address);
    struct mpi_site_record *site =
        LIKELY(thread && !call_context.frame) ? site_find(thread, RECORD_MPI_SITE, key) : NULL;
    if (UNLIKELY(!site))
        return call_enter_slowly(call, function, return_address);

    call->target = mpi_library.next[function];
    call->thread = thread;
    call->site = site;
    call->site_key = key;
    call->has_outer = false;
    call_begin(call, call_class, false);
    return true;
}

/* Only in the function that the program called. */
#define CALL_ENTER(call, function, counted_as, call_class)                                         \
    call_enter(call, FUNCTION_##function, FUNCTION_##counted_as, call_class,                       \
               __builtin_return_address(0))

/* Goes back to the context that a call or a binding found, which is not charged for `ticks`. */
ALWAYS_INLINE void call_context_restore(const struct call_context *outer, uint64_t ticks)
{
    call_context = *outer;
    call_context.nested_ticks += ticks;
}

void call_stop_clock(struct call *call, bool paced);

ALWAYS_INLINE void call_leave(struct call *call, enum call_class call_class)
{
    if (call_class != CLASS_QUERY)
        call->thread->record->call = UNLIKELY(call->has_outer && call->outer_call)
                                         ? call->outer_call
                                         : (uintptr_t)call->site | CALL_HAS_RETURNED;
    if (!class_is_paced(call_class) || UNLIKELY(call->timed)) {
        call_stop_clock(call, class_is_paced(call_class));
        if (call_class != CLASS_QUERY)
            call->thread->record->returned_ticks = call->thread->record->ledger.since_ticks;
        return;
    }
    call->ticks = 0;
    if (UNLIKELY(call->has_outer))
        call_context = call->outer;
    else
        call_context.frame = NULL;
}

/* Whether a call of PMPI_X is to be wrapped: when a Fortran binding makes it on the program's
 * behalf, and when it starts or ends MPI with no wrapper of ours above it. */
ALWAYS_INLINE bool call_claims_twin(enum mpi_function counted_as)
{
    bool lifecycle = counted_as == FUNCTION_Init || counted_as == FUNCTION_Init_thread ||
                     counted_as == FUNCTION_Finalize;
    if (call_context.awaited != counted_as + 1 && (!lifecycle || call_context.frame))
        return false;
    call_context.by_twin = true;
    return true;
}

/* Forgets an outer call that an exception or a longjmp has left. `frame` is the new call's. */
void call_drop_abandoned(const void *frame);

struct mpi_site_record *call_add_site(struct thread *thread, uint64_t key);

/* The site with this key in this thread's records, added if need be. NULL when out of memory. */
ALWAYS_INLINE struct mpi_site_record *call_site(struct thread *thread, uint64_t key)
{
    struct mpi_site_record *site = thread_find_record(thread, RECORD_MPI_SITE, key);
    return LIKELY(site) ? site : call_add_site(thread, key);
}

enum mpi_function function_counted_as(enum mpi_function function);

#endif
