#include "common/runtime/sampler/sampler.h"

#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/runtime/counters/counters.h"
#include "common/runtime/sampler/sample.h"
#include "common/runtime/sampler/seat.h"
#include "common/runtime/sampler/signal_claim.h"
#include "common/runtime/source.h"
#include "common/runtime/state_file.h"

#include <errno.h>

#define SOURCE "samples"

static struct sampling_record *sampling;
static FAST_THREAD_LOCAL bool blocked_for_fork;

static bool mask_signal(int how)
{
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, SAMPLE_SIGNAL);
    pthread_sigmask(how, &only, &before);
    return sigismember(&before, SAMPLE_SIGNAL);
}

/* Older kernels restart a fork that a signal interrupts, so a long one might never finish. */
static void before_fork(void)
{
    blocked_for_fork = seats_are_open() && !mask_signal(SIG_BLOCK);
}

static void after_fork(void)
{
    if (blocked_for_fork)
        mask_signal(SIG_UNBLOCK);
    blocked_for_fork = false;
}

/* NULL if it worked. */
static const char *open_sampler(void)
{
    if (!signal_claim())
        return "the program has its own handler for SIGURG, which the sampler needs";
    /* The child of a fork may start afresh, and it inherits the handlers. */
    static bool guards_fork;
    guards_fork = guards_fork || pthread_atfork(before_fork, after_fork, after_fork) == 0;
    if (guards_fork && seats_open())
        sampling =
            state_file_add_record(&(struct block *){NULL}, RECORD_SAMPLING, sizeof *sampling, 0);
    if (sampling)
        return NULL;
    seats_close();
    signal_claim_release();
    return "memory ran out";
}

static void start_sampling(void)
{
    if (setting_number(SETTING_SAMPLE_RATE) == 0) {
        source_note(SOURCE, SOURCE_OFF, "MPIPROF_SAMPLE_RATE is 0");
        return;
    }
    const char *problem = open_sampler();
    source_note(SOURCE, problem ? SOURCE_UNAVAILABLE : SOURCE_MEASURED, problem);
    if (problem)
        return;
    sampling->stacks = sampler_takes_stacks = setting_is(SETTING_STACKS, "on");
    triggers_choose(sampling);
    seat_occupy(NULL);
    seats_give_to_running_threads();
}

void sampler_start(void)
{
    int program_errno = errno;
    start_sampling();
    errno = program_errno;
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

void sampler_stop(void)
{
    if (!sampling)
        return;
    seats_close();
    signal_claim_release();
    bool overflowed = false;
    for (const struct seat *seat = seats_first(); seat; seat = seat->next) {
        wait_until_free(seat);
        overflowed |= seat->store.overflowed;
    }
    if (signal_claim_was_lost())
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "sampling ended when the program installed its own handler for SIGURG");
    else if (seats_ran_short())
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "the kernel refused a timer or memory, so some threads were not sampled");
    else if (overflowed)
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "a thread had more than 65,536 places or stacks; the later ones are counted "
                    "with no place");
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
    for (const struct seat *seat = seats_first(); seat; seat = seat->next)
        if (seat->thread == thread)
            return OTHER_THREAD | seat->number;
    return if_unsampled;
}

static void *start_thread(void *reserved)
{
    struct seat *seat = reserved;
    void *(*routine)(void *) = seat->routine, *argument = seat->argument;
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
    int failure = create(thread, attributes, start_thread, seat);
    if (failure)
        seat_release(seat);
    return failure;
}
