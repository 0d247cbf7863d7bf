/* The wrappers of the calls that complete requests. MPI overwrites the handle of a request that it
 * completes, and the caller may want no status, so both are taken care of before the call. */
#include "common/runtime/source.h"
#include "libmpiprof/backend/partners.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ON_STACK = 32, MOST_MEETINGS = 64 };

struct watch {
    int count;
    uint64_t epoch;
    const MPI_Request *now; /* the program's array */
    MPI_Request *before;
    MPI_Status *statuses; /* to pass to MPI */
    void *allocated;
    MPI_Request few_requests[ON_STACK];
    MPI_Status few_statuses[ON_STACK];
};

/* Which requests a call completed: the nth is indices[n], or n, and has the nth status. */
struct completed {
    int count;
    const int *indices;
};

/* Copies the requests, and returns room for their statuses. */
static MPI_Status *allocate_room(struct watch *watch)
{
    int program_errno = errno;
    size_t count = (size_t)watch->count;
    watch->allocated = malloc(count * (sizeof(MPI_Request) + sizeof(MPI_Status)));
    errno = program_errno;
    if (!watch->allocated) {
        source_note_lack_of_memory();
        watch->count = 0;
        return NULL;
    }
    watch->before = memcpy(watch->allocated, watch->now, count * sizeof(MPI_Request));
    return (MPI_Status *)(watch->before + count);
}

/* `ignored` is whether the caller asked for no statuses. */
ALWAYS_INLINE void watch_begin(struct watch *watch, int count, const MPI_Request *requests,
                               MPI_Status *statuses, bool ignored)
{
    MPI_Status *own_statuses = watch->few_statuses;
    count = requests && count > 0 ? count : 0;
    watch->count = count;
    watch->epoch = requests_epoch();
    watch->now = requests;
    watch->before = watch->few_requests;
    watch->allocated = NULL;
    if (UNLIKELY(count > ON_STACK)) {
        own_statuses = allocate_room(watch);
        count = watch->count;
    } else {
        /* Through volatile, or the compiler makes this short loop a slow string instruction. */
        for (int index = 0; index < count; index++)
            watch->few_requests[index] = ((const volatile MPI_Request *)requests)[index];
    }
    watch->statuses = ignored && count ? own_statuses : statuses;
}

static bool is_followed(MPI_Request request)
{
    return request != MPI_REQUEST_NULL && !abi_request_is_shared(request);
}

static int index_of(struct completed completed, int n)
{
    return completed.indices ? completed.indices[n] : n;
}

static bool peek_active(const struct watch *watch, int index, struct pending *pending)
{
    return is_followed(watch->before[index]) &&
           requests_peek(HANDLE_KEY(watch->before[index]), watch->epoch, pending) &&
           pending->active;
}

/* Polls that completed nothing are charged to the requests that they were for, in turn. */
static void charge_miss(const struct call *call, const struct watch *watch)
{
    struct pending pending;
    for (int tried = 0; tried < watch->count; tried++) {
        uint64_t turn = call->site->timing.timed_calls - 1 + (uint64_t)tried;
        if (peek_active(watch, (int)(turn % (uint64_t)watch->count), &pending)) {
            channel_charge(call->thread, pending.transfer.channel, call->ticks);
            waits_note_miss(call, meeting_of(&pending.transfer));
            return;
        }
    }
}

/* Partners past the limit go unnamed, and their bytes are put with the last one's. */
static void note_wait(const struct call *call, const struct watch *watch,
                      struct completed completed)
{
    struct meeting meetings[MOST_MEETINGS];
    int count = 0;
    for (int n = 0; n < completed.count; n++) {
        struct pending pending;
        if (!peek_active(watch, index_of(completed, n), &pending))
            continue;
        uint64_t *bytes = pending.transfer.bytes;
        if (pending.transfer.awaited == RECEIVING)
            bytes[RECEIVED] = min_u64(bytes[RECEIVED], abi_status_bytes(&watch->statuses[n]));
        struct meeting meeting = meeting_of(&pending.transfer);
        if (count < MOST_MEETINGS)
            meetings[count++] = meeting;
        else
            meetings[count - 1].bytes += meeting.bytes;
    }
    waits_note(call, meetings, count);
}

/* The call's time is shared equally among the requests that it completed. */
ALWAYS_INLINE void settle(const struct call *call, const struct watch *watch,
                          struct completed completed, bool errors_in_status)
{
    struct thread *thread = call->thread;
    if (!errors_in_status && call_may_have_waited(call))
        note_wait(call, watch, completed);
    uint64_t share_ticks = call->ticks;
    if (completed.count > 1) {
        uint64_t sharers = 0;
        for (int n = 0; n < completed.count; n++)
            sharers += is_followed(watch->before[index_of(completed, n)]);
        share_ticks /= max_u64(sharers, 1);
    }

    const MPI_Request *before = watch->before, *now = watch->now;
    const MPI_Status *status = watch->statuses;
    uint64_t epoch = watch->epoch;
    for (int n = 0; n < completed.count; n++, status++) {
        int index = index_of(completed, n);
        MPI_Request request = before[index];
        int error = errors_in_status ? status->MPI_ERROR : MPI_SUCCESS;
        struct pending was;
        if (!is_followed(request) || error == MPI_ERR_PENDING ||
            !requests_end(HANDLE_KEY(request), epoch, now[index] == MPI_REQUEST_NULL, &was))
            continue;
        polling_ends(call);
        channel_charge(thread, was.transfer.channel, share_ticks);
        if (error == MPI_SUCCESS)
            pending_arrived(thread, &was, status);
    }
}

COLD static void settle_with_errors(const struct call *call, const struct watch *watch,
                                    struct completed completed)
{
    settle(call, watch, completed, true);
}

/* After a failure, only the handles say what became of the requests. */
COLD static void forget_freed(const struct watch *watch)
{
    for (int index = 0; index < watch->count; index++)
        if (is_followed(watch->before[index]) && watch->now[index] == MPI_REQUEST_NULL)
            requests_end(HANDLE_KEY(watch->before[index]), watch->epoch, true,
                         &(struct pending){.active = false});
}

COLD static bool is_error_in_status(int result)
{
    int error_class = MPI_SUCCESS;
    REAL(Error_class)(result, &error_class);
    return error_class == MPI_ERR_IN_STATUS;
}

/* Whether the call has set its output arguments. */
ALWAYS_INLINE bool has_outputs(int result)
{
    return LIKELY(result == MPI_SUCCESS) || is_error_in_status(result);
}

ALWAYS_INLINE int watch_end(struct watch *watch, const struct call *call, int result,
                            struct completed completed)
{
    bool any = completed.count > 0 && watch->count > 0;
    if (!any && UNLIKELY(call->timed))
        polled_requests_in_vain(call, watch->count, watch->before);
    if (any && LIKELY(result == MPI_SUCCESS))
        settle(call, watch, completed, false);
    else if (any)
        settle_with_errors(call, watch, completed);
    else if (UNLIKELY(result != MPI_SUCCESS))
        forget_freed(watch);
    else if (UNLIKELY(call->ticks))
        charge_miss(call, watch);
    if (UNLIKELY(watch->allocated))
        free(watch->allocated);
    return result;
}

/* In each of these, `flag` is NULL for a call that waits. */
ALWAYS_INLINE struct completed one_of(int result, const int *flag, const int *index)
{
    bool done = result == MPI_SUCCESS && (!flag || *flag) && (!index || *index != MPI_UNDEFINED);
    return (struct completed){done, index};
}

ALWAYS_INLINE struct completed all_of(int result, const int *flag, int count)
{
    /* A test that fails with some requests still pending has completed the others. */
    bool done = result == MPI_SUCCESS ? !flag || *flag : is_error_in_status(result);
    return (struct completed){done ? count : 0, NULL};
}

ALWAYS_INLINE struct completed some_of(int result, const int *done, const int *indices)
{
    return (struct completed){has_outputs(result) && *done != MPI_UNDEFINED ? *done : 0, indices};
}

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` is a bracketed list already
/* The parameters are named in the table. `arguments` is MPI's own list, with `statuses` in it. */
#define WRAP_COMPLETION(name, call_class, count, ignore, arguments, completed)                     \
    struct call call;                                                                              \
    if (!CALL_ENTER(&call, name, name, call_class))                                                \
        return TARGET(name, call.target) arguments;                                                \
    struct watch watch;                                                                            \
    watch_begin(&watch, count, requests, statuses, statuses == (ignore));                          \
    if ((call_class) == CLASS_BLOCKING)                                                            \
        await_requests(&call, count, requests);                                                    \
    statuses = watch.statuses;                                                                     \
    int result = TARGET(name, call.target) arguments;                                              \
    call_leave(&call, call_class);                                                                 \
    return watch_end(&watch, &call, result, completed)
// NOLINTEND(bugprone-macro-parentheses)

int wrap_Wait(MPI_Request *requests, MPI_Status *statuses)
{
    WRAP_COMPLETION(Wait, CLASS_BLOCKING, 1, MPI_STATUS_IGNORE, (requests, statuses),
                    one_of(result, NULL, NULL));
}

int wrap_Test(MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    WRAP_COMPLETION(Test, CLASS_POLL, 1, MPI_STATUS_IGNORE, (requests, flag, statuses),
                    one_of(result, flag, NULL));
}

int wrap_Waitany(int length, MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    WRAP_COMPLETION(Waitany, CLASS_BLOCKING, length, MPI_STATUS_IGNORE,
                    (length, requests, indices, statuses), one_of(result, NULL, indices));
}

int wrap_Testany(int length, MPI_Request *requests, int *indices, int *flag, MPI_Status *statuses)
{
    WRAP_COMPLETION(Testany, CLASS_POLL, length, MPI_STATUS_IGNORE,
                    (length, requests, indices, flag, statuses), one_of(result, flag, indices));
}

int wrap_Waitall(int length, MPI_Request *requests, MPI_Status *statuses)
{
    WRAP_COMPLETION(Waitall, CLASS_BLOCKING, length, MPI_STATUSES_IGNORE,
                    (length, requests, statuses), all_of(result, NULL, length));
}

int wrap_Testall(int length, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    WRAP_COMPLETION(Testall, CLASS_POLL, length, MPI_STATUSES_IGNORE,
                    (length, requests, flag, statuses), all_of(result, flag, length));
}

int wrap_Waitsome(int length, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses)
{
    WRAP_COMPLETION(Waitsome, CLASS_BLOCKING, length, MPI_STATUSES_IGNORE,
                    (length, requests, done, indices, statuses), some_of(result, done, indices));
}

int wrap_Testsome(int length, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses)
{
    WRAP_COMPLETION(Testsome, CLASS_POLL, length, MPI_STATUSES_IGNORE,
                    (length, requests, done, indices, statuses), some_of(result, done, indices));
}

/* The request stays allocated, but is inactive from here on, so its bytes do not count again. */
int wrap_Request_get_status(MPI_Request handle, int *flag, MPI_Status *statuses)
{
    const MPI_Request *requests = &handle;
    WRAP_COMPLETION(Request_get_status, CLASS_POLL, 1, MPI_STATUS_IGNORE, (handle, flag, statuses),
                    one_of(result, flag, NULL));
}
