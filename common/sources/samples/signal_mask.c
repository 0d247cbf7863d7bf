#include "common/sources/samples/signal_mask.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/sources/samples/seat.h"
#include "common/sources/samples/signal_claim.h"

#include <string.h>

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

/* Linux never sends this signal, so only a set that was filled wholesale holds it. In the kernel's
 * mask it stands for ours too, and so is saved and restored by handlers, jumps and contexts. */
#define WHOLESALE_BIT SIGNAL_BIT(SIGSTKFLT)

/* The program has blocked that signal and not ours, so the kernel's mask means what it says. */
static FAST_THREAD_LOCAL bool mask_is_literal;

static uint64_t word_of(const sigset_t *set)
{
    uint64_t word;
    memcpy(&word, set, sizeof word);
    return word;
}

uint64_t signal_mask_seen(uint64_t kernels)
{
    return kernels & WHOLESALE_BIT && !mask_is_literal ? kernels | SAMPLE_BIT : kernels;
}

uint64_t signal_mask_adopt(uint64_t seen)
{
    mask_is_literal = (seen & (WHOLESALE_BIT | SAMPLE_BIT)) == WHOLESALE_BIT;
    return seen & WHOLESALE_BIT && signal_claim_is_held() ? seen & ~SAMPLE_BIT : seen;
}

bool signal_mask_is_literal(void)
{
    return mask_is_literal;
}

void signal_mask_set_literal(bool is_literal)
{
    mask_is_literal = is_literal;
}

/* Given a thread's id, the second call signals its process, and may name any sender. */
static void send_again(siginfo_t *signal)
{
    long thread = syscall(SYS_gettid);
    if (signal->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, SAMPLE_SIGNAL, signal);
    else
        syscall(SYS_rt_sigqueueinfo, thread, SAMPLE_SIGNAL, signal);
}

/* The signal must be blocked. */
static void suspend_sampling(void *unused)
{
    (void)unused;
    seat_note_blocked(true);
    /* One of others' may be pending for the thread, and one for the process. */
    siginfo_t others[2], signal;
    size_t count = 0;
    while (count < COUNT_OF(others) &&
           syscall(SYS_rt_sigtimedwait, &(uint64_t){SAMPLE_BIT}, &signal, &(struct timespec){0},
                   sizeof(uint64_t)) > 0)
        if (!triggers_raised(&signal))
            others[count++] = signal;
    while (count > 0)
        send_again(&others[--count]);
}

static void resume_sampling(void *unused)
{
    (void)unused;
    seat_note_blocked(false);
}

/* Comes before the mask changes, so that no handler finds the signal blocked with one pending. */
static void follow_change(uint64_t before, uint64_t after)
{
    const struct seat *seat = seat_of_this_thread();
    if (seat && after & ~before & SAMPLE_BIT)
        alternate_stack_run(suspend_sampling, NULL);
    else if (seat && seat->is_blocked && !(after & SAMPLE_BIT))
        alternate_stack_run(resume_sampling, NULL);
}

bool signal_mask_matters(int how, const sigset_t *wanted, const sigset_t *old)
{
    if (!signal_claim_was_made() || surroundings_depth ||
        (wanted && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
        return false;
    return old || mask_is_literal || (this_seat && this_seat->is_blocked) ||
           (wanted && word_of(wanted) & (SAMPLE_BIT | WHOLESALE_BIT));
}

static uint64_t apply(int how, uint64_t mask, uint64_t signals)
{
    if (how == SIG_SETMASK)
        return signals;
    return how == SIG_BLOCK ? mask | signals : mask & ~signals;
}

int signal_mask_answer(int how, const sigset_t *wanted, sigset_t *old)
{
    uint64_t before = signals_mask(SIG_BLOCK, 0), seen = signal_mask_seen(before);
    uint64_t after = wanted ? apply(how, seen, word_of(wanted) & ALL_SIGNALS) : before;
    if (wanted && signal_claim_is_of_this_process()) {
        after = signal_mask_adopt(after);
        follow_change(before, after);
    }
    if (old)
        memcpy(old, &seen, sizeof seen);
    if (wanted)
        signals_mask(SIG_SETMASK, after);
    return 0;
}

bool signal_mask_reveal(void)
{
    if (!signal_claim_was_made() || surroundings_depth)
        return false;
    uint64_t before = signals_mask(SIG_BLOCK, 0), seen = signal_mask_seen(before);
    if (seen == before)
        return false;
    if (signal_claim_is_of_this_process())
        follow_change(before, seen);
    signals_mask(SIG_SETMASK, seen);
    return true;
}

void signal_mask_conceal(void)
{
    if (!signal_claim_is_of_this_process())
        return;
    uint64_t seen = signals_mask(SIG_BLOCK, 0), after = signal_mask_adopt(seen);
    follow_change(seen, after);
    signals_mask(SIG_SETMASK, after);
}

void signal_mask_defer(siginfo_t *signal, ucontext_t *context)
{
    if (!(signal_mask_seen(word_of(&context->uc_sigmask)) & SAMPLE_BIT))
        return;
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    alternate_stack_run(suspend_sampling, NULL);
    send_again(signal);
}
