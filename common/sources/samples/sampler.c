#include "common/sources/samples/sampler.h"

#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/counters/counters.h"
#include "common/sources/samples/plan.h"
#include "common/sources/samples/sample.h"
#include "common/sources/samples/seat.h"
#include "common/sources/samples/signal_claim.h"
#include "common/sources/samples/signal_mask.h"

#include <errno.h>

#define SOURCE "samples"

static struct sampling_record *sampling;
static FAST_THREAD_LOCAL bool blocked_for_fork;

/* Older kernels restart a fork that a signal interrupts, so a long one might never finish. */
static void before_fork(void)
{
    uint64_t bit = SIGNAL_BIT(SAMPLE_SIGNAL);
    blocked_for_fork = seats_are_open() && !(signals_mask(SIG_BLOCK, bit) & bit);
}

static void after_fork(void)
{
    if (blocked_for_fork)
        signals_mask(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
    blocked_for_fork = false;
}

static void after_fork_in_child(void)
{
    after_fork();
    signals_mask(SIG_SETMASK, signal_mask_seen(signals_mask(SIG_BLOCK, 0)));
}

/* NULL if it worked. */
static const char *open_sampler(void)
{
    const char *problem = sample_plan_make();
    if (problem)
        return problem;
    /* Nothing has been left out of this thread's mask so far. */
    signal_mask_set_literal(true);
    if (!signal_claim())
        return "the program has its own handler for SIGURG, which the sampler needs";
    /* The child of a fork may start afresh, and it inherits the handlers. */
    static bool guards_fork;
    guards_fork = guards_fork || pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0;
    sampler_takes_stacks = setting_is(SETTING_STACKS, "on");
    if (guards_fork && seats_open())
        sampling =
            state_file_add_record(&(struct block *){NULL}, RECORD_SAMPLING, sizeof *sampling, 0);
    if (sampling)
        return NULL;
    sampler_takes_stacks = false;
    seats_close();
    signal_claim_release();
    return "memory ran out";
}

static void start_sampling(void *unused)
{
    (void)unused;
    if (setting_number(SETTING_SAMPLE_RATE) == 0) {
        source_note(SOURCE, SOURCE_OFF, "MPIPROF_SAMPLE_RATE is 0");
        return;
    }
    const char *problem = open_sampler();
    source_note(SOURCE, problem ? SOURCE_UNAVAILABLE : SOURCE_MEASURED, problem);
    if (problem)
        return;
    sampling->stacks = sampler_takes_stacks;
    sample_plan_describe(sampling);
}

void sampler_start(void)
{
    alternate_stack_run(start_sampling, NULL);
}

void sampler_begin_run(void)
{
    if (sampling)
        sampling->epoch = ++sample_epoch;
}

void sampler_pause(bool paused)
{
    seats_pause(paused);
}

/* Bounded, since a signal handler may have called exit() in the middle of a walk. */
static void wait_until_free(const struct seat *seat)
{
    enum { PAUSE_NS = 100000, MOST_PAUSES = 1000 };
    for (int pause = 0; seat != this_seat && seat->busy && pause < MOST_PAUSES; pause++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}

static bool has_worked_while_blocked(const struct seat *seat)
{
    enum { NOTICEABLE_NS = 20000000 };
    return seat->is_blocked && cpu_time_ns(seat->thread) > seat->blocked_since_ns + NOTICEABLE_NS;
}

static void stop_sampling(void *unused)
{
    (void)unused;
    seats_close();
    signal_claim_release();
    bool overflowed = false, was_blocked = false;
    for (const struct seat *seat = seats_first(); seat; seat = seat->next) {
        wait_until_free(seat);
        overflowed |= seat->store.overflowed;
        was_blocked |= has_worked_while_blocked(seat);
    }
    if (signal_claim_was_lost())
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "sampling ended when the program installed its own handler for SIGURG");
    else if (seats_ran_short())
        source_note(
            SOURCE, SOURCE_TRUNCATED,
            "timers or memory ran short, so some threads were not sampled; see `ulimit -i`");
    else if (was_blocked)
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "a thread kept SIGURG blocked, and was not sampled meanwhile");
    else if (overflowed)
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "a thread had more than 65,536 places or stacks; the later ones are counted "
                    "with no place");
}

void sampler_stop(void)
{
    if (sampling)
        alternate_stack_run(stop_sampling, NULL);
}

void sampler_detach_child(void)
{
    sampling = NULL;
    sample_epoch = 0;
    sampler_takes_stacks = false;
    seats_forget();
    signal_claim_release();
}

void sampler_adopt_thread(void)
{
    int program_errno = errno;
    if (!this_seat && seats_are_open())
        seat_occupy(NULL);
    errno = program_errno;
}

uint32_t sampler_number_of(pid_t thread, uint32_t if_unsampled)
{
    const struct seat *seat =
        this_seat && this_seat->thread == thread ? this_seat : seat_given_to(thread);
    return seat ? OTHER_THREAD | seat->number : if_unsampled;
}

static void *start_thread(void *reserved)
{
    struct seat *seat = reserved;
    void *(*routine)(void *) = seat->routine, *argument = seat->argument;
    signal_mask_set_literal(seat->inherits_literal_mask);
    seat_occupy(seat);
    counters_adopt_plain_thread();
    errno = 0;
    return routine(argument);
}

static bool is_inside_mpi(void)
{
    const void *(*ask)(void) = sample_witnesses.mpi_frame;
    return ask && ask();
}

int sampler_create_thread(thread_creator *create, pthread_t *thread,
                          const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    /* With both front libraries loaded, the call comes by twice. */
    int program_errno = errno;
    bool is_programs = (seats_are_open() || counters_are_on) && routine != start_thread &&
                       !is_inside_mpi() && !surroundings_depth;
    struct seat *seat = is_programs && seats_are_open() ? seat_reserve() : NULL;
    errno = program_errno;
    if (!seat && is_programs && counters_are_on)
        return counters_create_thread(create, thread, attributes, routine, argument);
    if (!seat)
        return create(thread, attributes, routine, argument);
    seat->routine = routine;
    seat->argument = argument;
    seat->inherits_literal_mask = signal_mask_is_literal();
    int failure = create(thread, attributes, start_thread, seat);
    if (failure)
        seat_release(seat);
    return failure;
}
