#include "common/sources/samples/sent_signal.h"

#include "common/core/kernel/scheduler.h"
#include "common/sources/samples/sampled_threads.h"
#include "common/sources/samples/signal_claim.h"

#include <errno.h>

static void lock(struct sent_signal *sent)
{
    int program_errno = errno;
    while (atomic_exchange(&sent->is_locked, true))
        scheduler_pause(10000);
    errno = program_errno;
}

static struct sampler *sampler_of(pid_t thread)
{
    struct sampler *sampler = samplers_first();
    while (sampler && sampler->thread != thread)
        sampler = sampler->next;
    return sampler;
}

struct sending sent_signal_begin(pid_t thread)
{
    struct sampler *target =
        thread > 0 && signal_claim_is_shared() && signal_claim_is_of_this_process()
            ? sampler_of(thread)
            : NULL;
    /* A thread that runs has none pending, unless it has the signal blocked. */
    if (!target || (target == this_sampler && !(signals_mask(SIG_BLOCK, 0) & SAMPLE_BIT)))
        return (struct sending){0};
    struct sending sending = {target, signals_mask(SIG_BLOCK, ALL_SIGNALS)};
    lock(&target->sent);
    return sending;
}

void sent_signal_end(struct sending sending, bool was_sent, int code, union sigval value)
{
    if (!sending.target)
        return;
    struct sent_signal *sent = &sending.target->sent;
    if (was_sent && !sending.target->is_blocked && sent->awaited_by != sending.target->thread) {
        sent->code = code;
        sent->value = value;
        sent->awaited_by = sending.target->thread;
    }
    sent->is_locked = false;
    signals_mask(SIG_SETMASK, sending.blocked);
}

static void send_again(const struct sampler *sampler)
{
    siginfo_t signal = {.si_signo = SAMPLE_SIGNAL, .si_code = sampler->sent.code};
    signal.si_pid = getpid();
    signal.si_uid = getuid();
    signal.si_value = sampler->sent.value;
    if (sampler->sent.awaited_by == sampler->thread)
        signal_send_to_self(&signal);
}

void sent_signal_note_arrival(struct sampler *sampler, const siginfo_t *signal)
{
    struct sent_signal *sent = &sampler->sent;
    if (!sent->is_locked && !sent->awaited_by)
        return;
    lock(sent);
    bool has_arrived = signal->si_code == SI_TKILL || signal->si_code == sent->code;
    if (has_arrived || sent->awaited_by != sampler->thread)
        sent->awaited_by = 0;
    else
        send_again(sampler);
    sent->is_locked = false;
}

void sent_signal_settle(struct sampler *sampler, void (*work)(void))
{
    lock(&sampler->sent);
    work();
    send_again(sampler);
    sampler->sent.awaited_by = 0;
    sampler->sent.is_locked = false;
}

void sent_signal_forget(struct sampler *sampler)
{
    if (!sampler->sent.is_locked && !sampler->sent.awaited_by)
        return;
    lock(&sampler->sent);
    sampler->sent.awaited_by = 0;
    sampler->sent.is_locked = false;
}
