/* The functions of libc that do nothing but wait. Both front libraries export them. */
#include "common/entry/next_definition.h"
#include "common/sources/mpi/between_polls.h"
#include "common/sources/sleeps/timed_calls.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
/* Weak, so that another source may wrap one of them in its own way. */
#define WRAP(type, name, parameters, arguments, may_sleep, reason)                                 \
    DEFINE_NEXT(name)                                                                              \
    __attribute__((weak)) EXPORTED type name parameters                                            \
    {                                                                                              \
        struct wait_record *polls =                                                                \
            (may_sleep) && (reason) == REASON_SLEEP ? wait_between_polls() : NULL;                 \
        if (polls)                                                                                 \
            RETURN_TIMED_BETWEEN_POLLS(polls, next_##name() arguments);                            \
        RETURN_TIMED_SLEEP(next_##name() arguments, may_sleep, reason);                            \
    }

WRAP(unsigned, sleep, (unsigned seconds), (seconds), true, REASON_SLEEP)
WRAP(int, usleep, (useconds_t microseconds), (microseconds), true, REASON_SLEEP)
WRAP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left), true,
     REASON_SLEEP)
WRAP(int, clock_nanosleep,
     (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
     (clock, flags, time, left), true, REASON_SLEEP)

/* Numerical libraries have a select() of their own, whose first argument is never 0. */
WRAP(int, select, (int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *limit),
     (count, in, out, errors, limit), count == 0, REASON_SLEEP)
WRAP(int, poll, (struct pollfd * files, nfds_t count, int limit_ms), (files, count, limit_ms),
     limit_ms != 0, count ? REASON_PIPE : REASON_SLEEP)

WRAP(pid_t, wait, (int *status), (status), true, REASON_CHILD)
WRAP(pid_t, waitpid, (pid_t child, int *status, int options), (child, status, options),
     !(options & WNOHANG), REASON_CHILD)
WRAP(pid_t, wait4, (pid_t child, int *status, int options, struct rusage *usage),
     (child, status, options, usage), !(options & WNOHANG), REASON_CHILD)
WRAP(int, waitid, (idtype_t kind, id_t child, siginfo_t *status, int options),
     (kind, child, status, options), !(options & WNOHANG), REASON_CHILD)
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
