/* The start and end of a wrapped call: whether it counts, at which site, and for how long. This is
 * the general way, which serves any call. quick_call.h has a short cut for the usual ones. */
#ifndef MPIPROF_BACKEND_CALL_H
#define MPIPROF_BACKEND_CALL_H

#include "common/core/plugin_locals.h"
#include "common/core/site.h"
#include "libmpiprof/backend/abi.h"
#include "libmpiprof/backend/untimed.h"

#include <stdatomic.h>

/* Lies on a wrapper's stack and points to itself, until the program writes over it. */
struct call_frame {
    const struct call_frame *self;
};

/* What this thread is in the middle of. */
struct call_context {
    const struct call_frame *frame; /* of the innermost wrapper; NULL outside MPI */
    uint64_t nested_ticks;          /* spent in the calls that it has made in turn */
    uint64_t start_ticks;           /* of a quick call, once it has made one */
    const MPI_Status *own_statuses; /* see own_statuses.h */
    bool is_general;                /* the frame is that of a struct call */
    bool runs_callbacks;
    bool is_programs_work;
    bool by_twin; /* the call now being entered came as PMPI_X */

    /* A Fortran binding makes calls of its own around the one that the program asked for. */
    bool binding_is_nested;
    uint16_t awaited; /* the function that the binding stands for, plus one; 0 once it has come */
    const struct call_frame *binding_frame;
    const void *fortran_return_address;
};
PLUGIN_LOCAL(struct call_context, call_context, mpi_call_room);

/* Of a Fortran binding that may be inside another call. */
struct binding_call {
    struct call_frame frame;
    struct call_context outer;
};

/* A call that may move this much is never skipped. */
enum { LARGE_TRANSFER_BYTES = 64 * 1024 };

/* A poll can move a large message, and one such call would escape timing at intervals. */
extern atomic_long large_transfers_pending __attribute__((visibility("hidden")));

struct channel;
struct replay;

struct call {
    /* Set by the wrapper first. Of a nonblocking start: the number that its size is in proportion
     * to, or 1 if it has none. Otherwise 0. */
    uint64_t count;

    void *target; /* the function to call */
    struct thread *thread;
    struct mpi_site_record *site;
    uint64_t site_key;
    uint64_t ticks; /* once it is left: its time, with that of the skipped calls before it */
    bool timed;
    bool in_binding; /* of a quick call */

    /* For the rules. */
    MPI_Request *request; /* that the call returns, or NULL */
    bool persistent;
    const struct channel *matched_on; /* where a probe matched the message to be received */
    bool is_from_no_process;
    uint64_t partner;      /* that the request will wait for, unless it is a send's */
    struct replay *replay; /* for the rule to complete, or NULL */

    /* For leaving. */
    enum call_class call_class;
    enum thread_state state, outer_state;
    enum mpi_function function;
    uint64_t start_ticks;
    uint64_t coarse_at_start; /* of a paced call */
    bool is_sample;           /* it is timed, though it is like those that are skipped */
    struct call_context outer;
    uint64_t outer_call; /* the site of the call that it is inside, or 0 */
    struct call_frame frame;
};

/* What a rare path needs of a call that has returned. To pass the call itself would take all of it
 * out of registers, on every path. */
#define CALL_IN_BRIEF(call)                                                                        \
    (&(struct call){.thread = (call)->thread,                                                      \
                    .site = (call)->site,                                                          \
                    .site_key = (call)->site_key,                                                  \
                    .ticks = (call)->ticks})

ALWAYS_INLINE bool class_is_sampled(enum call_class call_class)
{
    return call_class != CLASS_BLOCKING && call_class != CLASS_CALLBACKS;
}

/* A loop that watches the clock waits for no rank, so the ledger and the sampler take it for work.
 */
ALWAYS_INLINE bool function_is_programs_work(enum mpi_function function)
{
    return function == FUNCTION_Wtime;
}

ALWAYS_INLINE bool call_may_be_skipped(const struct call *call, enum call_class call_class)
{
    if (call_class == CLASS_NONBLOCKING)
        return LIKELY(call->count < call->site->large_count);
    if (call_class == CLASS_POLL)
        return LIKELY(!atomic_load_explicit(&large_transfers_pending, memory_order_relaxed));
    return class_is_sampled(call_class);
}

void call_learn_large_count(struct mpi_site_record *site, uint64_t count, uint64_t bytes);

/* A type may be asked for its size only once a call has accepted it. So a site learns from its
 * earlier calls which counts are large. */
ALWAYS_INLINE void call_note_size(const struct call *call, uint64_t bytes)
{
    if (UNLIKELY(call->timed || bytes >= LARGE_TRANSFER_BYTES) && call->count && bytes)
        call_learn_large_count(call->site, call->count, bytes);
}

ALWAYS_INLINE uint64_t mpi_site_key(enum mpi_function counted_as, const void *return_address)
{
    return site_key((uint16_t)(counted_as + 1), return_address);
}

ALWAYS_INLINE void call_frame_push(struct call_frame *frame)
{
    frame->self = frame;
    call_context.frame = frame;
}

ALWAYS_INLINE bool call_context_is_in_binding(void)
{
    return call_context.frame && call_context.frame == call_context.binding_frame;
}

/* Counts a call that is to be timed. */
ALWAYS_INLINE void call_start_clock(struct call *call, uint64_t now_ticks)
{
    call->site->timing.calls++;
    call_context.nested_ticks = 0;
    call->start_ticks = now_ticks;
}

/* Sets call->target. Returns whether the call counts; only then must call_leave() follow. */
bool call_enter(struct call *call, enum mpi_function function, const void *return_address);
void call_leave(struct call *call);

COLD void call_note_step(struct mpi_site_record *site, uint64_t coarse_at_start);

/* At the end of a call that was not timed. */
ALWAYS_INLINE void call_check_for_step(const struct call *call)
{
    if (!function_is_programs_work(call->function) &&
        UNLIKELY(coarse_clock_read() != call->coarse_at_start))
        call_note_step(call->site, call->coarse_at_start);
}

/* Only in the function that the program called. */
#define RETURN_ADDRESS __builtin_return_address(0)

/* Goes back to the context that a call or a binding found, which is not charged for `ticks`. */
ALWAYS_INLINE void call_context_restore(const struct call_context *outer, uint64_t ticks)
{
    call_context = *outer;
    call_context.nested_ticks += ticks;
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

/* Where the call now being entered goes. */
ALWAYS_INLINE void *call_take_target(enum mpi_function function)
{
    void *const *targets = call_context.by_twin ? mpi_library.twins : mpi_library.next;
    call_context.by_twin = false;
    return targets[function];
}

/* Ends the innermost call or binding, which is about to be left without returning. */
COLD void call_abandon(void);

/* Forgets an outer call that was left in a way that we cannot see, as by setcontext(). `frame` is
 * the new call's. */
void call_drop_abandoned(struct call_frame *frame);

COLD struct mpi_site_record *call_add_site(struct thread *thread, uint64_t key);

/* The site with this key in this thread's records, added if need be. NULL when out of memory. */
ALWAYS_INLINE struct mpi_site_record *call_site(struct thread *thread, uint64_t key)
{
    struct mpi_site_record *site = site_find(thread, RECORD_MPI_SITE, key);
    return LIKELY(site) ? site : call_add_site(thread, key);
}

#endif
