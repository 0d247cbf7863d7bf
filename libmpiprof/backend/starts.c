/* The wrappers of the calls that take a request and leave it active. They may hand back another
 * handle for it: Open MPI does so to start a send whose last message it still has under way. */
#include "common/core/control/control.h"
#include "libmpiprof/backend/rules/point_to_point.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <stdlib.h>

enum { ON_STACK = 32 };

/* NULL if there are no handles to copy, or no memory. */
static MPI_Request *find_room(MPI_Request *on_stack, int count, const MPI_Request *requests)
{
    if (!requests || count <= 0)
        return NULL;
    if (count <= ON_STACK)
        return on_stack;
    int program_errno = errno;
    MPI_Request *room = malloc((size_t)count * sizeof(MPI_Request));
    errno = program_errno;
    if (!room)
        source_note_lack_of_memory();
    return room;
}

/* Also after a failure, which may have come when some were started. */
ALWAYS_INLINE void follow_handles(int count, const MPI_Request *before, const MPI_Request *now,
                                  uint64_t epoch)
{
    for (int index = 0; index < count; index++)
        if (UNLIKELY(now[index] != before[index]))
            requests_move(before[index], epoch, now[index]);
}

#define LISTED(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` are bracketed lists already
#define COUNTED_CALL(name, arguments, watched, leave)                                              \
    uint64_t epoch = requests_epoch();                                                             \
    requests_copy_handles(before, requests, watched);                                              \
    int result = TARGET(name, call.target) arguments;                                              \
    leave;                                                                                         \
    follow_handles(watched, before, requests, epoch)

/* The general and the quick wrapper. The general one also runs while the profile is stopped. */
#define KEEPS_ACTIVE(name, parameters, arguments, handles, starts)                                 \
    NOT_INLINE static int general_##name(LISTED parameters, const void *from)                      \
    {                                                                                              \
        struct call call;                                                                          \
        call.count = 1;                                                                            \
        if (!call_enter(&call, FUNCTION_##name, from))                                             \
            return TARGET(name, call.target) arguments;                                            \
        bool is_profiled = !profiling_is_stopped;                                                  \
        MPI_Request on_stack[ON_STACK], *before = find_room(on_stack, handles, requests);          \
        COUNTED_CALL(name, arguments, before ? (handles) : 0, call_leave(&call));                  \
        if (before != on_stack)                                                                    \
            free(before);                                                                          \
        if ((starts) && is_profiled && result == MPI_SUCCESS)                                      \
            rule_start(&call, handles, requests);                                                  \
        return result;                                                                             \
    }                                                                                              \
    int wrap_##name parameters                                                                     \
    {                                                                                              \
        struct call call;                                                                          \
        struct call_frame frame;                                                                   \
        call.count = 1;                                                                            \
        if (UNLIKELY(!requests || (handles) > ON_STACK ||                                          \
                     !quick_call_enter(&call, &frame, FUNCTION_##name, CLASS_NONBLOCKING,          \
                                       RETURN_ADDRESS, 0)))                                        \
            return general_##name(LISTED arguments, RETURN_ADDRESS);                               \
        MPI_Request before[ON_STACK];                                                              \
        COUNTED_CALL(name, arguments, handles, quick_call_leave(&call, CLASS_NONBLOCKING));        \
        if ((starts) && LIKELY(result == MPI_SUCCESS))                                             \
            rule_start(&call, handles, requests);                                                  \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

KEEPS_ACTIVE(Start, (MPI_Request * requests), (requests), 1, true)
KEEPS_ACTIVE(Startall, (int length, MPI_Request *requests), (length, requests), length, true)
KEEPS_ACTIVE(Cancel, (MPI_Request * requests), (requests), 1, false)
