/* Where the exported syscall() jumps for the calls that may concern the sample signal. */
#include "common/sources/samples/sent_signal.h"
#include "common/sources/samples/signal_claim.h"

extern long (*next_syscall)(long number, long a, long b, long c, long d, long e, long f);

struct kernels_action {
    sighandler_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static bool answer_action(const struct kernels_action *wanted, struct kernels_action *old)
{
    struct sigaction action = {0}, before;
    if (wanted) {
        action.sa_handler = wanted->handler;
        action.sa_flags = (int)wanted->flags;
        action.sa_restorer = wanted->restorer;
        memcpy(&action.sa_mask, &wanted->mask, sizeof wanted->mask);
    }
    if (!signal_claim_answers(wanted ? &action : NULL, &before))
        return false;
    if (old)
        *old = (struct kernels_action){before.sa_handler, (unsigned)before.sa_flags,
                                       before.sa_restorer, signals_word(&before.sa_mask)};
    return true;
}

long syscall_setting_action(long number, long signal, void *wanted, void *old, long mask_bytes);
long syscall_killing_thread(long number, long a, long b, long c);

/* A sanitizer that is setting itself up may be the caller. */
__attribute__((no_sanitize("address", "thread", "undefined"))) long
syscall_setting_action(long number, long signal, void *wanted, void *old, long mask_bytes)
{
    if ((int)signal == SAMPLE_SIGNAL && mask_bytes == sizeof(uint64_t) &&
        answer_action(wanted, old))
        return 0;
    return next_syscall(number, signal, (long)wanted, (long)old, mask_bytes, 0, 0);
}

long syscall_killing_thread(long number, long a, long b, long c)
{
    pid_t thread = (pid_t)(number == SYS_tkill ? a : b);
    int signal = (int)(number == SYS_tkill ? b : c);
    struct sending sending = sent_signal_begin(signal == SAMPLE_SIGNAL ? thread : 0);
    long result = next_syscall(number, a, b, c, 0, 0, 0);
    sent_signal_end(sending, result == 0, SI_TKILL, (union sigval){0});
    return result;
}
