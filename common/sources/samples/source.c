/* Samples which code each thread runs. */
#include "common/core/source.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/control/control.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/kernel/usage.h"
#include "common/core/process/late_start.h"
#include "common/core/state_file.h"
#include "common/sources/samples/go_runtime.h"
#include "common/sources/samples/own_stack.h"
#include "common/sources/samples/plan.h"
#include "common/sources/samples/sample.h"
#include "common/sources/samples/sampled_threads.h"
#include "common/sources/samples/sent_signal.h"
#include "common/sources/samples/signal_claim.h"
#include "common/sources/samples/signal_mask.h"
#include "common/sources/samples/site_callers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#define SOURCE "samples"

static struct sampling_record *sampling;
static const char *_Atomic replacement; /* what another action for the signal has cost */
static FAST_THREAD_LOCAL bool blocked_for_fork;

/* Older kernels restart a fork that a signal interrupts, so a long one might never finish. */
static void before_fork(void)
{
    blocked_for_fork = sampling_is_open && !(signals_mask(SIG_BLOCK, SAMPLE_BIT) & SAMPLE_BIT);
}

static void after_fork(void)
{
    if (blocked_for_fork)
        signals_mask(SIG_UNBLOCK, SAMPLE_BIT);
    blocked_for_fork = false;
}

static void after_fork_in_child(void)
{
    after_fork();
    signals_mask(SIG_SETMASK, visible_mask_from_kernel(signals_mask(SIG_BLOCK, 0)));
}

/* F_SETSIG gives a descriptor's signal the same code as a perf event's, which has no file type. */
static bool is_of_programs_descriptor(const siginfo_t *signal)
{
    struct stat status;
    return signal->si_code == POLL_IN && signal_claim_is_shared() &&
           syscall(SYS_fcntl, signal->si_fd, F_GETSIG) == SAMPLE_SIGNAL &&
           syscall(SYS_fstat, signal->si_fd, &status) == 0 && status.st_mode & S_IFMT &&
           syscall(SYS_ppoll, &(struct pollfd){signal->si_fd, POLLIN, 0}, 1, &(struct timespec){0},
                   NULL, 0) > 0;
}

static bool filter_signal(siginfo_t *signal, ucontext_t *context)
{
    int program_errno = errno;
    struct cancellation cancellation;
    cancellation_hold(&cancellation);
    struct sampler *sampler = sampler_of_this_thread();
    bool is_hidden = signal_mask_hides_signal(context), is_programs = false;
    if (sampler && is_hidden)
        sent_signal_forget(sampler);
    else if (sampler)
        sent_signal_note_arrival(sampler, signal);
    if (!triggers_raised(signal) || is_of_programs_descriptor(signal))
        is_programs = !signal_mask_defer(signal, context);
    else if (sampler && sampling_is_open)
        sample_take(sampler, signal, context);
    if (signal_claim_is_shared_with_go() && !is_hidden)
        is_programs = go_runtime_wants(is_programs);
    cancellation_restore(&cancellation);
    errno = program_errno;
    return is_programs;
}

/* Whether its triggers are armed, and their signals have failed to arrive. */
static bool is_overdue(const struct sampler *sampler)
{
    uint64_t longest_ns = 10 * max_u64(sampler->triggers.period_ns, sample_plan.tick_ns);
    pid_t thread = sampler->triggers.thread;
    return thread && cpu_time_ns(thread) > sampler->triggers.counted_until_ns + longest_ns;
}

static void note_replacement(bool for_good)
{
    for (const struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next)
        if (is_overdue(sampler))
            replacement = "for a time, a library had set the action of SIGURG past the profiler, "
                          "and those samples are missing";
    if (for_good && sampling_is_open) {
        replacement = "the program set the action of SIGURG past the profiler, and the samples "
                      "from then on are missing";
        sampled_threads_close();
    } else {
        sampled_threads_restart();
    }
    /* For a job that is killed. Outside a hold, this may be a signal handler. */
    if (replacement && surroundings_depth && sampling)
        source_truncate(SOURCE, replacement);
}

extern void thread_sanitizer_init(void) __asm__("__tsan_init") __attribute__((weak));

/* NULL if it worked. */
static const char *try_to_sample(void)
{
    /* That of clang 14 runs a handler at once in pthread_join(), even with its own lock held. */
    if (thread_sanitizer_init && !setting_number(SETTING_SAMPLE_RATE))
        return "ThreadSanitizer can deadlock on a signal; set MPIPROF_SAMPLE_RATE to sample anyway";
    const char *problem = sample_plan_make();
    if (problem)
        return problem;
    /* Nothing has been left out of this thread's mask so far. */
    mask_is_literal = true;
    static const struct signal_user user = {filter_signal, note_replacement};
    if (!signal_claim(&user))
        return "no handler could be installed for SIGURG, which the sampler needs";
    /* The child of a fork may start afresh, and it inherits the handlers. */
    static bool guards_fork;
    guards_fork = guards_fork || pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0;
    if (guards_fork && sampled_threads_open())
        sampling = state_file_add_single(RECORD_SAMPLING, sizeof *sampling);
    if (sampling)
        return NULL;
    sampled_threads_close();
    signal_claim_release();
    return "memory ran out";
}

static void open_sampling(void)
{
    callers_are_exact = setting_is(SETTING_STACKS, "on");
    if (setting_value(SETTING_SAMPLE_RATE)[0] && setting_number(SETTING_SAMPLE_RATE) == 0) {
        source_note(SOURCE, SOURCE_OFF, "MPIPROF_SAMPLE_RATE is 0");
        return;
    }
    const char *problem = try_to_sample();
    source_note(SOURCE, problem ? SOURCE_UNAVAILABLE : SOURCE_MEASURED, problem);
    if (problem)
        return;
    sampling->exact_callers = callers_are_exact;
    sample_plan_describe(sampling);
}

static void drop_put_off_time(void)
{
    for (struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next) {
        sampler->limit.put_off_ns = 0;
        sampler->handler_ns = 0;
    }
}

static void begin_run(void)
{
    drop_put_off_time();
    site_callers_begin_run();
    if (sampling)
        sampling->epoch = ++sample_epoch;
}

static void pause_sampling(void)
{
    sampled_threads_pause(true);
}

static void resume_sampling(void)
{
    sampled_threads_pause(profiling_is_stopped);
}

static void reset_sample(void *record)
{
    ((struct sample_record *)record)->weight = (struct sample_weight){0};
}

static void reset_other_thread(void *record)
{
    ((struct other_thread_record *)record)->weight = (struct sample_weight){0};
}

static void reset(void)
{
    drop_put_off_time();
    state_file_visit(RECORD_SAMPLE, reset_sample);
    state_file_visit(RECORD_OTHER_THREAD, reset_other_thread);
    site_callers_reset();
    /* The new run starts at the highest rate. */
    sampled_threads_restart();
}

/* Bounded, since a signal handler may have called exit() in the middle of a walk. */
static void wait_until_free(const struct sampler *sampler)
{
    enum { PAUSE_NS = 100000, MOST_PAUSES = 1000 };
    for (int pause = 0; sampler != this_sampler && sampler->busy && pause < MOST_PAUSES; pause++)
        scheduler_pause(PAUSE_NS);
}

/* A handler that is left by longjmp() leaves the signal blocked, unseen by our wrappers. */
static bool has_worked_while_blocked(const struct sampler *sampler)
{
    enum { NOTICEABLE_NS = 20000000 };
    if (sampler->is_blocked)
        return cpu_time_ns(sampler->thread) > sampler->blocked_since_ns + NOTICEABLE_NS;
    if (!is_overdue(sampler))
        return false;
    return sampler == this_sampler ? *surroundings_program_mask() & SAMPLE_BIT
                                   : usage_may_block_signal(sampler->thread, SAMPLE_SIGNAL);
}

static void note_late_start(void)
{
    enum { NOTABLE_NS = NS_PER_S / 20 };
    uint64_t cpu_ns = late_start_of_run().cpu_ns;
    char reason[160] = "";
    text_append(reason, sizeof reason,
                "%.2f s of CPU time came before the first OpenMP or API call, which starts them; "
                "`mpiprof run` samples from the start",
                (double)cpu_ns / NS_PER_S);
    if (cpu_ns >= NOTABLE_NS)
        source_truncate(SOURCE, reason);
}

static void end_run(void)
{
    if (!sampling)
        return;
    note_late_start();
    signal_claim_check();
    bool overflowed = false, was_blocked = false;
    for (const struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next)
        was_blocked |= has_worked_while_blocked(sampler);
    sampled_threads_close();
    signal_claim_release();
    for (const struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next) {
        wait_until_free(sampler);
        overflowed |= sampler->store.overflowed;
    }
    if (replacement)
        source_note(SOURCE, SOURCE_TRUNCATED, replacement);
    else if (sampled_threads_ran_short())
        source_note(
            SOURCE, SOURCE_TRUNCATED,
            "timers or memory ran short, so some threads were not sampled; see `ulimit -i`");
    else if (was_blocked)
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "a thread kept SIGURG blocked, and was not sampled meanwhile");
    else if (overflowed)
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "a thread had more than 65,536 places; the later ones are counted "
                    "with no place");
}

static void detach_child(void)
{
    sampling = NULL;
    replacement = NULL;
    sample_epoch = 0;
    callers_are_exact = false;
    sampled_threads_forget();
    signal_claim_forget();
}

static void add_thread(void)
{
    if (!this_sampler && sampling_is_open)
        sampled_thread_add_self();
}

static uintptr_t pass_on_mask(void)
{
    return mask_is_literal;
}

static void start_thread(uintptr_t inherits_literal_mask)
{
    mask_is_literal = inherits_literal_mask;
    add_thread();
}

const struct source samples_source = {
    .open = open_sampling,
    .begin_run = begin_run,
    .end_run = end_run,
    .stop = pause_sampling,
    .start = resume_sampling,
    .reset = reset,
    .before_dump = pause_sampling,
    .after_dump = resume_sampling,
    .thread_create = pass_on_mask,
    .thread_start = start_thread,
    .thread_attach = add_thread,
    .fork_child = detach_child,
};
