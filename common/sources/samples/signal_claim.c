#include "common/sources/samples/signal_claim.h"

#include "common/base/unwrapped.h"
#include "common/core/code/code_map.h"
#include "common/core/kernel/scheduler.h"
#include "common/sources/samples/go_runtime.h"
#include "common/sources/samples/signal_forward.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <stdatomic.h>
#include <unistd.h>

/* Code that sets the action past our wrappers learns our handler as the old one, and may call that
 * or put it back. So each time we install another, which stands for the new action. */
enum { HANDLERS = 4, NOT_OURS = -1 };

/* The kernel's SA_RESTORER, which libc adds on some machines. */
enum { HAS_RESTORER = 0x04000000 };

DEFINE_UNWRAPPED(sigaction)

FAST_THREAD_LOCAL bool mask_is_literal;

static struct {
    _Atomic pid_t holder; /* 0 once the program's calls set the kernel's action */
    _Atomic pid_t maker;
    const struct signal_user *user;
    atomic_bool is_shared, is_shared_with_go;

    _Atomic pid_t locker; /* a process, as the child of a fork may find it locked by its parent */
    _Atomic int installed;
    struct sigaction programs[HANDLERS];
    void (*libcs_restorer)(void);
    bool is_behind_tool;
} claim;

/* A tool that comes before our wrappers passes our own calls on to them. */
static FAST_THREAD_LOCAL bool has_lock;

struct lock {
    uint64_t blocked;
    int error_number;
};

static struct lock lock(void)
{
    struct lock held = {signals_mask(SIG_BLOCK, ALL_SIGNALS), errno};
    for (pid_t process = getpid(); atomic_exchange(&claim.locker, process) == process;)
        scheduler_pause(10000);
    has_lock = true;
    return held;
}

static void unlock(struct lock held)
{
    has_lock = false;
    claim.locker = 0;
    signals_mask(SIG_SETMASK, held.blocked);
    errno = held.error_number;
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void handle_signal(int which, const struct delivery *delivery);

#define DEFINE_HANDLER(which)                                                                      \
    static void handler_##which(int number, siginfo_t *signal, void *context)                      \
    {                                                                                              \
        (void)number;                                                                              \
        handle_signal(which, &THIS_DELIVERY(signal, context));                                     \
    }

DEFINE_HANDLER(0)
DEFINE_HANDLER(1)
DEFINE_HANDLER(2)
DEFINE_HANDLER(3)

static void (*const handlers[HANDLERS])(int, siginfo_t *, void *) = {handler_0, handler_1,
                                                                     handler_2, handler_3};

static int number_of_handler(const struct sigaction *action)
{
    for (int which = 0; which < HANDLERS; which++)
        if (action->sa_sigaction == handlers[which])
            return which;
    return NOT_OURS;
}

static struct sigaction kernels_action(void)
{
    struct sigaction action = {0};
    unwrapped_sigaction()(SAMPLE_SIGNAL, NULL, &action);
    return action;
}

static struct sigaction as_program_sees(const struct sigaction *action)
{
    int which = number_of_handler(action);
    return which == NOT_OURS ? *action : claim.programs[which];
}

static void (*restorer_of(const struct sigaction *action))(void)
{
    return action->sa_flags & HAS_RESTORER ? action->sa_restorer : NULL;
}

/* Samples interrupt no system call, so the program may say whether one is restarted. */
static bool set_our_handler(struct sigaction *replaced)
{
    bool restarts = !claim.is_shared || claim.programs[claim.installed].sa_flags & SA_RESTART;
    struct sigaction ours = {.sa_sigaction = handlers[claim.installed],
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0)};
    sigfillset(&ours.sa_mask);
    return unwrapped_sigaction()(SAMPLE_SIGNAL, &ours, replaced) == 0;
}

static bool install(int which, struct sigaction programs)
{
    claim.programs[which] = programs;
    claim.installed = which;
    claim.is_shared = is_handler(&programs);
    claim.is_shared_with_go = claim.is_shared && go_runtime_has_set(&programs);
    return set_our_handler(NULL);
}

static bool is_installed(const struct sigaction *action)
{
    return number_of_handler(action) == claim.installed && action->sa_flags & SA_SIGINFO;
}

/* Before glibc 2.34, libpthread's sigaction() and libc's signal() each have their own restorer. */
static bool was_set_through_libc(const struct sigaction *action)
{
    if (restorer_of(action) == claim.libcs_restorer)
        return true;
    const struct loaded_code *libc = code_map_find((uintptr_t)gnu_get_libc_version, NULL);
    uintptr_t restorer = (uintptr_t)restorer_of(action);
    return libc && restorer >= libc->start && restorer < libc->end;
}

static void recover_from_replacement(void)
{
    struct sigaction found = kernels_action();
    if (!claim.holder || is_installed(&found) || claim.holder != getpid())
        return;
    int which = number_of_handler(&found);
    if (which != NOT_OURS)
        install(which, claim.programs[which]);
    else if (was_set_through_libc(&found) && claim.installed + 1 < HANDLERS)
        install(claim.installed + 1, found);
    else
        claim.holder = 0;
    claim.user->on_replaced(!claim.holder);
}

void signal_claim_check(void)
{
    if (!claim.holder || has_lock)
        return;
    struct lock held = lock();
    recover_from_replacement();
    unlock(held);
}

static struct sigaction take_action(int which)
{
    if (has_lock)
        return claim.programs[which];
    struct lock held = lock();
    struct sigaction action = claim.programs[which];
    if (is_handler(&action) && (unsigned)action.sa_flags & SA_RESETHAND) {
        claim.programs[which].sa_handler = SIG_DFL;
        if (claim.holder == getpid() && which == claim.installed)
            install(which, claim.programs[which]);
    }
    unlock(held);
    return action;
}

static void handle_signal(int which, const struct delivery *delivery)
{
    bool is_passed_on = false;
    /* ThreadSanitizer delays handlers, and may run one inside the lock. */
    if (!has_lock && (!delivery_is_from_kernel(delivery) || which != claim.installed)) {
        struct lock held = lock();
        recover_from_replacement();
        struct sigaction found = kernels_action();
        is_passed_on = number_of_handler(&found) != which;
        unlock(held);
    }
    /* A handler that has one argument passes on no others. */
    if ((!is_passed_on || delivery_has_frame(delivery)) &&
        !claim.user->filter(delivery->signal, delivery->context))
        return;
    struct sigaction action = take_action(which);
    if (is_handler(&action) && is_passed_on)
        action.sa_sigaction(SAMPLE_SIGNAL, delivery->signal, delivery->context);
    else if (is_handler(&action))
        signal_forward(&action, delivery);
}

bool signal_claim(const struct signal_user *user)
{
    struct lock held = lock();
    claim.user = user;
    struct sigaction found = kernels_action();
    bool has_worked = install(0, as_program_sees(&found));
    found = kernels_action();
    claim.libcs_restorer = restorer_of(&found);
    if (has_worked)
        claim.maker = claim.holder = getpid();
    unlock(held);
    return has_worked;
}

static void give_back(void)
{
    struct sigaction found = kernels_action(), programs = as_program_sees(&found);
    if (atomic_exchange(&claim.holder, 0) && number_of_handler(&found) != NOT_OURS)
        unwrapped_sigaction()(SAMPLE_SIGNAL, &programs, NULL);
}

void signal_claim_release(void)
{
    struct lock held = lock();
    recover_from_replacement();
    /* Setting an action that ignores the signal also discards those that are pending. */
    if (!claim.is_shared)
        give_back();
    unlock(held);
}

void signal_claim_forget(void)
{
    struct lock held = lock();
    give_back();
    unlock(held);
}

/* As the kernel does when a signal comes to be ignored. */
static void discard_pending(void)
{
    while (signal_take_pending(NULL))
        continue;
}

static void set_action(struct sigaction wanted)
{
    if (claim.holder != getpid()) {
        unwrapped_sigaction()(SAMPLE_SIGNAL, &wanted, NULL);
        return;
    }
    if (claim.libcs_restorer && !restorer_of(&wanted)) {
        wanted.sa_flags |= HAS_RESTORER;
        wanted.sa_restorer = claim.libcs_restorer;
    }
    sigdelset(&wanted.sa_mask, SIGKILL);
    sigdelset(&wanted.sa_mask, SIGSTOP);
    install(claim.installed, wanted);
    if (!is_handler(&wanted))
        discard_pending();
}

bool signal_claim_answers(const struct sigaction *wanted, struct sigaction *old)
{
    if (has_lock && wanted && !claim.maker)
        claim.is_behind_tool = number_of_handler(wanted) == NOT_OURS;
    if (has_lock || !claim.maker || (claim.is_behind_tool && claim.holder != getpid()))
        return false;
    struct sigaction copy = wanted ? *wanted : (struct sigaction){0};
    struct lock held = lock();
    /* ThreadSanitizer keeps the handlers in a table, and has just put the program's there. */
    if (wanted && claim.is_behind_tool)
        set_our_handler(&copy);
    recover_from_replacement();
    struct sigaction found = kernels_action(), before = as_program_sees(&found);
    if (wanted)
        set_action(as_program_sees(&copy));
    unlock(held);
    if (old)
        *old = before;
    return true;
}

bool signal_claim_is_shared(void)
{
    return claim.holder && claim.is_shared;
}

bool signal_claim_is_shared_with_go(void)
{
    return claim.holder && claim.is_shared_with_go;
}

bool signal_claim_is_behind_tool(void)
{
    return claim.is_behind_tool;
}

bool signal_claim_was_made(void)
{
    return claim.maker != 0;
}

bool signal_claim_is_of_this_process(void)
{
    return claim.maker == getpid();
}

uint64_t visible_mask_from_kernel(uint64_t kernels)
{
    return kernels & WHOLESALE_BIT && !mask_is_literal ? kernels | SAMPLE_BIT : kernels;
}

uint64_t visible_mask_to_kernel(uint64_t seen)
{
    mask_is_literal = (seen & (WHOLESALE_BIT | SAMPLE_BIT)) == WHOLESALE_BIT;
    return seen & WHOLESALE_BIT && claim.holder ? seen & ~SAMPLE_BIT : seen;
}
