/* The functions of libc that wait with a mask of their own. Our handler sees only the thread's, and
 * would hold the program's signal back if that had it blocked unknown to the kernel. Both front
 * libraries export them. */
#include "common/entry/next_definition.h"
#include "common/sources/samples/signal_claim.h"
#include "common/sources/samples/signal_mask.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

/* What ppoll() becomes in a fortified program. */
int __ppoll_chk(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *,
                size_t); // NOLINT

static bool lets_in_programs_signal(const sigset_t *mask)
{
    return mask && signal_claim_is_shared() && !sigismember(mask, SAMPLE_SIGNAL);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define WRAP_WAIT(name, parameters, arguments)                                                     \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        RETURN_WITH_MASK_REVEALED(lets_in_programs_signal(mask), next_##name() arguments);         \
    }

WRAP_WAIT(sigsuspend, (const sigset_t *mask), (mask))
WRAP_WAIT(ppoll,
          (struct pollfd * list, nfds_t count, const struct timespec *limit, const sigset_t *mask),
          (list, count, limit, mask))
WRAP_WAIT(__ppoll_chk,
          (struct pollfd * list, nfds_t count, const struct timespec *limit, const sigset_t *mask,
           size_t bytes),
          (list, count, limit, mask, bytes))
WRAP_WAIT(pselect,
          (int count, fd_set *reads, fd_set *writes, fd_set *errors, const struct timespec *limit,
           const sigset_t *mask),
          (count, reads, writes, errors, limit, mask))
WRAP_WAIT(epoll_pwait,
          (int set, struct epoll_event *events, int count, int limit_ms, const sigset_t *mask),
          (set, events, count, limit_ms, mask))
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
