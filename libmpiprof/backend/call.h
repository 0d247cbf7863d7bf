/* The start and end of a wrapped call: whether it counts, at which site, and for how long. This is
 * the general way, which serves any call. quick_call.h has a short cut for the usual ones. */
#ifndef MPIPROF_BACKEND_CALL_H
#define MPIPROF_BACKEND_CALL_H

#include "common/core/site.h"
#include "common/core/untimed.h"
#include "common/sources/samples/site_callers.h"
#include "common/sources/trace/events.h"
#include "libmpiprof/backend/call_context.h"
#include "libmpiprof/backend/requests.h"

struct call {
    /* Set by the wrapper first. For a nonblocking start, its count of elements, or 1 if it has no
     * single count. Otherwise 0. */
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
    const struct traffic_key *matched_on; /* where a probe matched the message to be received */
    bool is_from_no_process;
    uint64_t partner; /* that the request will wait for, unless it is a send's */

    /* For the trace. A plain quick call sets none of these. */
    struct tracer *tracer; /* NULL if the job is not traced */
    bool is_traced;        /* not while the profile is stopped */
    uint8_t awaiting_words;
    uint64_t bytes_before[DIRECTION_COUNT];
    struct traced_request taken; /* a message or request that the call has used up */

    /* For leaving. */
    enum call_class call_class;
    enum thread_state state, outer_state;
    enum mpi_function function;
    uint64_t start_ticks;
    uint64_t coarse_at_start; /* the coarse clock, under sampled timing */
    uint64_t cpu_wait_ticks;  /* the thread's, inside MPI, at its start */
    bool is_sample;           /* if timed, it stands for untimed calls too */
    struct call_context outer;
    uint64_t outer_call; /* the site of the call that it is inside, or 0 */
    struct call_frame frame;
};

ALWAYS_INLINE struct call *call_copy_counts(struct call *copy, const struct call *call)
{
    copy->thread = call->thread;
    copy->site = call->site;
    copy->site_key = call->site_key;
    copy->ticks = call->ticks;
    return copy;
}

/* Passes a call that has returned to a function that is not inlined. Passing the call's own address
 * would keep it out of registers on the hot path too. */
#define CALL_COPY(call) call_copy_counts(&(struct call){0}, call)

/* The same for the rule of a quick call, which need not be inline. */
ALWAYS_INLINE const struct call *call_copy_for_rule(struct call *copy, const struct call *call)
{
    copy->count = call->count;
    copy->timed = call->timed;
    copy->request = call->request;
    copy->persistent = call->persistent;
    copy->partner = call->partner;
    return call_copy_counts(copy, call);
}

ALWAYS_INLINE bool class_is_sampled(enum call_class call_class)
{
    return call_class != CLASS_BLOCKING && call_class != CLASS_CALLBACKS;
}

/* A loop that watches the clock waits for no rank, so its time is useful work. */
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
    if (call->timed ? call->count != 0 : UNLIKELY(bytes >= LARGE_TRANSFER_BYTES))
        call_learn_large_count(call->site, call->count, bytes);
}

ALWAYS_INLINE uint64_t mpi_site_key(enum mpi_function counted_as, const void *return_address)
{
    return site_key((uint16_t)(counted_as + 1), return_address);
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

/* The site word of a call's ENTER in the trace. */
ALWAYS_INLINE uint64_t call_site_word(struct tracer *tracer, struct mpi_site_record *site,
                                      enum mpi_function function)
{
    if (UNLIKELY(!site->trace_word))
        site->trace_word = trace_site_of(tracer, TRACED_MPI, &site->label) | SITE_COUNTS |
                           SITE_COUNTS_RESUMED |
                           (function_is_programs_work(function) ? THREAD_USEFUL : THREAD_MPI);
    return site->trace_word;
}

ALWAYS_INLINE void call_leave_trace(const struct call *call, uint64_t now_ticks)
{
    if (call->awaiting_words)
        trace_take_back_operations(call->tracer, call->awaiting_words);
    trace_leave(call->tracer, call->site, now_ticks);
}

COLD void call_note_step(struct mpi_site_record *site, uint64_t coarse_at_start);

/* At the end of an untimed call: notices one that may have been long. */
ALWAYS_INLINE void call_check_coarse_clock(const struct call *call)
{
    if (!function_is_programs_work(call->function) &&
        UNLIKELY(coarse_clock_read() != call->coarse_at_start))
        call_note_step(call->site, call->coarse_at_start);
}

/* Only in the function that the program called. */
#define RETURN_ADDRESS __builtin_return_address(0)

COLD struct mpi_site_record *call_add_site(struct thread *thread, uint64_t key);

/* The site with this key in this thread's records, added if need be. NULL when out of memory. */
ALWAYS_INLINE struct mpi_site_record *call_site(struct thread *thread, uint64_t key)
{
    struct mpi_site_record *site = site_find(thread, RECORD_MPI_SITE, key);
    return LIKELY(site) ? site : call_add_site(thread, key);
}

#endif
