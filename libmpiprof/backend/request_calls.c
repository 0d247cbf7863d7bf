/* The wrappers of the calls that start, cancel or complete requests. MPI may overwrite a request's
 * handle, and the caller may ask for no status, so both are taken care of before the call. */
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/source.h"
#include "libmpiprof/backend/file_waits.h"
#include "libmpiprof/backend/own_statuses.h"
#include "libmpiprof/backend/partners.h"
#include "libmpiprof/backend/rules/point_to_point.h"
#include "libmpiprof/backend/trace/operations.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ON_STACK = MOST_PARTNERS, MOST_TARGETS = 64 };

/* A call's requests, with a copy of their handles from before the call. */
struct watch {
    int count;
    uint64_t epoch;
    const MPI_Request *now; /* the program's array */
    MPI_Request *before;
    MPI_Status *statuses; /* to pass to MPI */
    void *allocated;
    struct awaited *awaited; /* if the call is to end them all; may be NULL */
};

/* Separate from struct watch, so that the compiler can keep that in registers. */
struct room {
    MPI_Request requests[ON_STACK];
    MPI_Status statuses[ON_STACK];
    struct watch watch; /* of a quick poll, which seldom needs it again */
};

/* Member by member, or the compiler keeps the original in memory. */
#define COPY_OF(watch)                                                                             \
    (&(struct watch){(watch)->count, (watch)->epoch, (watch)->now, (watch)->before,                \
                     .statuses = (watch)->statuses})

/* Which requests a call completed: the nth is indices[n], or n, and has the nth status. */
struct completed {
    int count;
    const int *indices;
};

/* `ignored` is whether the caller asked for no statuses. The count is from 1 to ON_STACK. */
ALWAYS_INLINE struct watch watch_few(struct room *room, int count, const MPI_Request *requests,
                                     MPI_Status *statuses, bool ignored)
{
    requests_copy_handles(room->requests, requests, count);
    return (struct watch){count, requests_epoch(), requests, room->requests,
                          .statuses = ignored ? room->statuses : statuses};
}

static struct watch watch_any(struct room *room, int count, const MPI_Request *requests,
                              MPI_Status *statuses, bool ignored)
{
    struct watch none = {.statuses = statuses};
    if (!requests || count <= 0)
        return none;
    if (count <= ON_STACK)
        return watch_few(room, count, requests, statuses, ignored);
    int program_errno = errno;
    MPI_Request *before = malloc((size_t)count * (sizeof(MPI_Request) + sizeof(MPI_Status)));
    errno = program_errno;
    if (!before) {
        source_note_lack_of_memory();
        return none;
    }
    memcpy(before, requests, (size_t)count * sizeof(MPI_Request));
    return (struct watch){count,
                          requests_epoch(),
                          requests,
                          before,
                          ignored ? (MPI_Status *)(before + count) : statuses,
                          .allocated = before};
}

ALWAYS_INLINE void watch_release(const struct watch *watch)
{
    if (UNLIKELY(watch->allocated))
        free(watch->allocated);
}

static int index_of(struct completed completed, int n)
{
    return completed.indices ? completed.indices[n] : n;
}

static bool peek_active(const struct watch *watch, int index, struct pending *pending)
{
    return request_is_followed(watch->before[index]) &&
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
            traffic_add_time(call->thread, pending.transfer.traffic_key, call->ticks);
            polling_note_miss(call, wait_target_of(&pending.transfer),
                              pending.transfer.traffic_key);
            return;
        }
    }
    polling_note_miss(call, (struct wait_target){.role = WAITS_FOR_NONE}, NULL);
}

struct wait {
    const struct call *call;
    const struct watch *watch;
    struct completed completed;
};

/* Partners past the limit go unnamed, and their bytes are put with the last one's. */
static void note_partners(void *finished)
{
    const struct wait *wait = finished;
    const struct watch *watch = wait->watch;
    struct completed completed = wait->completed;
    struct wait_target targets[MOST_TARGETS];
    int count = 0;
    const struct traffic_key *file = NULL;
    bool has_message = false;
    for (int n = 0; n < completed.count; n++) {
        struct pending pending;
        if (!peek_active(watch, index_of(completed, n), &pending))
            continue;
        uint64_t *bytes = pending.transfer.bytes;
        if (pending.transfer.awaited == RECEIVING)
            bytes[RECEIVED] = min_u64(bytes[RECEIVED], abi_status_bytes(&watch->statuses[n]));
        struct wait_target target = wait_target_of(&pending.transfer);
        file = pending.transfer.is_collective_io ? pending.transfer.traffic_key : file;
        has_message |= target.role != WAITS_FOR_NONE;
        if (count < MOST_TARGETS)
            targets[count++] = target;
        else
            targets[count - 1].bytes += target.bytes;
    }
    if (file && !has_message)
        file_waits_complete(wait->call, file);
    waits_note(wait->call, targets, count);
}

NOT_INLINE static void note_wait(const struct call *call, const struct watch *watch,
                                 struct completed completed)
{
    alternate_stack_run_quick(note_partners, &(struct wait){call, watch, completed});
}

// NOLINTBEGIN(clang-analyzer-core.*): it cannot know that MPI's indices lie within the count
ALWAYS_INLINE uint64_t count_followed(const struct watch *watch, struct completed completed)
{
    if (watch->awaited)
        return (uint64_t)watch->awaited->followed;
    uint64_t followed = 0;
    for (int n = 0; n < completed.count; n++)
        followed += request_is_followed(watch->before[index_of(completed, n)]);
    return followed;
}

ALWAYS_INLINE struct request_entry *entry_of(const struct watch *watch, int index)
{
    uint64_t key = HANDLE_KEY(watch->before[index]);
    if (!watch->awaited)
        return request_is_followed(watch->before[index]) ? requests_find_at(key, watch->epoch)
                                                         : NULL;
    /* A callback may have freed it. */
    struct request_entry *entry = watch->awaited->entries[index];
    return entry && LIKELY(request_entry_holds(entry, key)) ? entry : NULL;
}

/* The call's time is shared equally among the requests that it completed. */
ALWAYS_INLINE void count_completed(const struct call *call, const struct watch *watch,
                                   struct completed completed, bool errors_in_status)
{
    if (!errors_in_status && call_may_have_waited(call))
        note_wait(CALL_COPY(call), COPY_OF(watch), completed);
    uint64_t share_ticks = call->ticks;
    uint64_t sharers = call->ticks && completed.count > 1 ? count_followed(watch, completed) : 1;
    if (sharers > 1)
        share_ticks /= sharers;

    for (int n = 0; n < completed.count; n++) {
        int index = index_of(completed, n);
        const MPI_Status *status = &watch->statuses[n];
        int error = errors_in_status ? status->MPI_ERROR : MPI_SUCCESS;
        struct request_entry *entry = error != MPI_ERR_PENDING ? entry_of(watch, index) : NULL;
        if (!entry)
            continue;
        pending_complete(call->thread, &entry->pending, error == MPI_SUCCESS ? status : NULL,
                         share_ticks);
        MPI_Request before = watch->before[index], now = watch->now[index];
        request_entry_end(entry, HANDLE_KEY(before), now == MPI_REQUEST_NULL);
        if (now != MPI_REQUEST_NULL && UNLIKELY(now != before))
            requests_move(before, watch->epoch, now);
    }
}
// NOLINTEND(clang-analyzer-core.*)

COLD static void count_completed_with_errors(const struct call *call, const struct watch *watch,
                                             struct completed completed)
{
    count_completed(call, watch, completed, true);
}

/* For a call that leaves requests active, or that failed. It may have handed back other handles:
 * Open MPI does so to start a send whose last message is still under way. */
ALWAYS_INLINE void follow_handles(const struct watch *watch)
{
    for (int index = 0; index < watch->count; index++)
        if (UNLIKELY(watch->now[index] != watch->before[index]))
            requests_move(watch->before[index], watch->epoch, watch->now[index]);
}

/* Marked cold, it makes GCC take all of MPI_Waitall's wrapper after the call for cold. */
NOT_INLINE static bool is_error_in_status(int result)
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

/* A test of null requests succeeds at once, and a loop may have one among its polls. */
ALWAYS_INLINE bool has_ended_a_request(const struct watch *watch, struct completed completed)
{
    for (int n = 0; n < completed.count; n++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): MPI's indices lie within the count
        if (request_is_followed(watch->before[index_of(completed, n)]))
            return true;
    return false;
}

/* `error` is that of the call. */
static void trace_completed(const struct call *call, const struct watch *watch, int error,
                            struct completed completed)
{
    for (int n = 0; n < completed.count; n++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): as above
        MPI_Request request = watch->before[index_of(completed, n)];
        int own_error = error == MPI_SUCCESS ? error : watch->statuses[n].MPI_ERROR;
        if (request_is_followed(request) && own_error != MPI_ERR_PENDING)
            traced_end(call, request, watch->epoch, &watch->statuses[n], own_error);
    }
}

enum way { GENERAL, QUICK, TRACED };

ALWAYS_INLINE void leave_call(struct call *call, enum call_class call_class, enum way way)
{
    if (way == QUICK)
        quick_call_leave(call, call_class);
    else if (way == TRACED)
        traced_call_leave(call, call_class);
    else
        call_leave(call);
}

ALWAYS_INLINE int watch_end(const struct watch *watch, const struct call *call, bool is_poll,
                            enum way way, int result, struct completed completed)
{
    bool is_timed_poll = is_poll && way == GENERAL && call->timed;
    bool any = completed.count > 0 && watch->count > 0;
    if (way != QUICK && call->tracer && any)
        trace_completed(call, watch, result, completed);
    else if (way != QUICK && call->tracer && is_poll)
        traced_poll(call, completed.count > 0 || result != MPI_SUCCESS);
    if (!any && is_timed_poll)
        note_failed_test(call, watch->count, watch->before);
    if (any && is_poll && UNLIKELY(call->thread->record->wait.polling_since_ticks) &&
        has_ended_a_request(watch, completed))
        polling_ends(call);
    if (any && LIKELY(result == MPI_SUCCESS))
        count_completed(call, watch, completed, false);
    else if (any)
        count_completed_with_errors(CALL_COPY(call), COPY_OF(watch), completed);
    else if (UNLIKELY(result != MPI_SUCCESS))
        follow_handles(watch);
    else if (is_timed_poll)
        charge_miss(call, watch);
    watch_release(watch);
    return result;
}

ALWAYS_INLINE void watch_put_aside(struct room *room, const struct watch *watch)
{
    room->watch.count = watch->count;
    room->watch.epoch = watch->epoch;
    room->watch.now = watch->now;
    room->watch.statuses = watch->statuses;
}

NOT_INLINE static int finish_quick_poll(struct room *room, struct thread *thread,
                                        struct mpi_site_record *site, int result,
                                        struct completed completed)
{
    struct call call;
    call.thread = thread;
    call.site = site;
    call.site_key = call.ticks = 0;
    call.timed = false;
    struct watch watch = {room->watch.count, room->watch.epoch, room->watch.now, room->requests,
                          .statuses = room->watch.statuses};
    return watch_end(&watch, &call, true, QUICK, result, completed);
}

/* Most polls find nothing, and keep no registers for the few that do. */
ALWAYS_INLINE int end_quick_poll(struct room *room, const struct call *call, int result,
                                 struct completed completed)
{
    if (LIKELY(completed.count == 0) && LIKELY(result == MPI_SUCCESS))
        return MPI_SUCCESS;
    return finish_quick_poll(room, call->thread, call->site, result, completed);
}

/* Such a wait looks its requests up once, before the call, when it may have time to spare. */
ALWAYS_INLINE bool ends_all(enum mpi_function function)
{
    return function == FUNCTION_Wait || function == FUNCTION_Waitall;
}

/* In each of these, `flag` is NULL for a call that waits. */
ALWAYS_INLINE struct completed one_of(int result, const int *flag, const int *index)
{
    bool done =
        LIKELY(result == MPI_SUCCESS) && (!flag || *flag) && (!index || *index != MPI_UNDEFINED);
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

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are plain names and constants
#define ENTER_OR_PASS_ON(enter, name, call_class, handles, next, from)                             \
    struct call call;                                                                              \
    struct call_frame frame;                                                                       \
    call.count = call_class == CLASS_NONBLOCKING;                                                  \
    if (UNLIKELY(!requests || (handles) < 1 || (handles) > ON_STACK ||                             \
                 !enter(&call, &frame, FUNCTION_##name, call_class, from)))                        \
    return next(ARGUMENTS_##name, from)

/* The wrappers of each way, which share a BODY. Parameters are named as in the table. */
#define WRAPPERS(BODY, name, call_class, handles, ...)                                             \
    NOT_INLINE static int general_##name(PARAMETERS_##name, const void *from)                      \
    {                                                                                              \
        struct call call;                                                                          \
        call.count = call_class == CLASS_NONBLOCKING;                                              \
        if (!call_enter(&call, FUNCTION_##name, from))                                             \
            return FORWARD(name);                                                                  \
        BODY(GENERAL, name, call_class, handles, __VA_ARGS__);                                     \
    }                                                                                              \
    SELDOM_RUN NOT_INLINE static int traced_##name(PARAMETERS_##name, const void *from)            \
    {                                                                                              \
        ENTER_OR_PASS_ON(traced_call_enter, name, call_class, handles, general_##name, from);      \
        BODY(TRACED, name, call_class, handles, __VA_ARGS__);                                      \
    }                                                                                              \
    int wrap_##name(PARAMETERS_##name)                                                             \
    {                                                                                              \
        ENTER_OR_PASS_ON(quick_call_enter, name, call_class, handles,                              \
                         (this_tracer() ? traced_##name : general_##name), RETURN_ADDRESS);        \
        BODY(QUICK, name, call_class, handles, __VA_ARGS__);                                       \
    }

/* While the profile is stopped, the general wrapper still follows the handles. */
#define START_BODY(way, name, call_class, handles, starts)                                         \
    bool counts_bytes = starts && (way != GENERAL || !profiling_is_stopped);                       \
    struct room room;                                                                              \
    const struct watch watch =                                                                     \
        (way != GENERAL ? watch_few : watch_any)(&room, handles, requests, NULL, false);           \
    int result = FORWARD(name);                                                                    \
    leave_call(&call, call_class, way);                                                            \
    follow_handles(&watch);                                                                        \
    watch_release(&watch);                                                                         \
    if (counts_bytes && LIKELY(result == MPI_SUCCESS))                                             \
        rule_start(&call, handles, requests);                                                      \
    if (way != QUICK && call.tracer && result == MPI_SUCCESS)                                      \
        starts ? traced_start(&call, handles, requests) : traced_cancel(*requests);                \
    return result

#define COMPLETION_BODY(way, name, call_class, handles, ignore, completed)                         \
    struct room room;                                                                              \
    struct awaited awaited;                                                                        \
    struct watch watch = (way != GENERAL ? watch_few : watch_any)(&room, handles, requests,        \
                                                                  statuses, statuses == (ignore)); \
    if (way != GENERAL && ends_all(FUNCTION_##name))                                               \
        watch.awaited = &awaited;                                                                  \
    if (call_class == CLASS_BLOCKING)                                                              \
        await_requests(&call, handles, requests, watch.awaited);                                   \
    if (FUNCTION_##name == FUNCTION_Waitall && way == GENERAL)                                     \
        own_statuses_prepare();                                                                    \
    if (FUNCTION_##name == FUNCTION_Waitall)                                                       \
        own_statuses_announce(watch.statuses == statuses ? NULL : watch.statuses);                 \
    if (way == QUICK && call_class == CLASS_POLL)                                                  \
        watch_put_aside(&room, &watch);                                                            \
    statuses = watch.statuses;                                                                     \
    int result = FORWARD(name);                                                                    \
    leave_call(&call, call_class, way);                                                            \
    if (way == QUICK && call_class == CLASS_POLL)                                                  \
        return end_quick_poll(&room, &call, result, completed);                                    \
    return watch_end(&watch, &call, call_class == CLASS_POLL, way, result, completed)
// NOLINTEND(bugprone-macro-parentheses)

#define START(name, ...) WRAPPERS(START_BODY, name, CLASS_NONBLOCKING, __VA_ARGS__)
#define COMPLETION(...) WRAPPERS(COMPLETION_BODY, __VA_ARGS__)

START(Start, 1, true)
START(Startall, length, true)
START(Cancel, 1, false)

COMPLETION(Wait, CLASS_BLOCKING, 1, MPI_STATUS_IGNORE, one_of(result, NULL, NULL))
COMPLETION(Test, CLASS_POLL, 1, MPI_STATUS_IGNORE, one_of(result, flag, NULL))
COMPLETION(Waitany, CLASS_BLOCKING, length, MPI_STATUS_IGNORE, one_of(result, NULL, indices))
COMPLETION(Testany, CLASS_POLL, length, MPI_STATUS_IGNORE, one_of(result, flag, indices))
COMPLETION(Waitall, CLASS_BLOCKING, length, MPI_STATUSES_IGNORE, all_of(result, NULL, length))
COMPLETION(Testall, CLASS_POLL, length, MPI_STATUSES_IGNORE, all_of(result, flag, length))
COMPLETION(Waitsome, CLASS_BLOCKING, length, MPI_STATUSES_IGNORE, some_of(result, done, indices))
COMPLETION(Testsome, CLASS_POLL, length, MPI_STATUSES_IGNORE, some_of(result, done, indices))

/* The request stays allocated, but is inactive from here on, so its bytes do not count again. */
int wrap_Request_get_status(MPI_Request handle, int *flag, MPI_Status *statuses)
{
    const MPI_Request *requests = &handle;
    struct call call;
    if (!call_enter(&call, FUNCTION_Request_get_status, RETURN_ADDRESS))
        return FORWARD(Request_get_status);
    COMPLETION_BODY(GENERAL, Request_get_status, CLASS_POLL, 1, MPI_STATUS_IGNORE,
                    one_of(result, flag, NULL));
}
