#include "common/base/surroundings.h"
#include "tests/unit/core/isolated.h"

#include <errno.h>
#include <pthread.h>

static bool is_blocked(int signal_number)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, signal_number);
}

static int cancel_state(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_setcancelstate(state, NULL);
    return state;
}

ISOLATED_TEST(nested_holds_end_with_the_outermost)
{
    struct surroundings outer, inner;
    errno = EDOM;
    surroundings_hold(&outer);
    surroundings_hold(&inner);
    surroundings_restore(&inner);
    CU_ASSERT(is_blocked(SIGPIPE) && is_blocked(SIGXFSZ));
    CU_ASSERT_EQUAL(cancel_state(), PTHREAD_CANCEL_DISABLE);
    CU_ASSERT(uselocale((locale_t)0) != LC_GLOBAL_LOCALE);
    errno = ENOSPC;
    surroundings_restore(&outer);
    CU_ASSERT_EQUAL(errno, EDOM);
    CU_ASSERT(!is_blocked(SIGPIPE) && !is_blocked(SIGXFSZ));
    CU_ASSERT_EQUAL(cancel_state(), PTHREAD_CANCEL_ENABLE);
    CU_ASSERT(uselocale((locale_t)0) == LC_GLOBAL_LOCALE);
}

ISOLATED_TEST(the_programs_pending_signal_stays_and_ours_goes)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    raise(SIGPIPE);
    struct surroundings saved;
    surroundings_hold(&saved);
    raise(SIGXFSZ);
    surroundings_restore(&saved);
    sigpending(&signals);
    CU_ASSERT(sigismember(&signals, SIGPIPE));
    CU_ASSERT_FALSE(sigismember(&signals, SIGXFSZ));
}
