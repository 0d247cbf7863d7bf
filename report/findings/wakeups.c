#include "report/findings/wakeups.h"

/* A core that is idle takes up to the first to wake, and the kernel counts that as a wait for it.
 * The second is for a whole sleep, with the system calls and the other thread's wait. */
#define WAKING_NS 40e3
#define SLEEP_NS 100e3

/* What another process takes each time that it preempts a thread. */
#define TIME_SLICE_NS 4e6

enum { MANY_SLEEPS = 1000 };

static double sleeps_of(const struct thread_summary *thread)
{
    return (double)thread->row->voluntary_switches / (double)thread->weight;
}

double wakeups_lost_ns(const struct thread_summary *thread, double no_core_ns)
{
    double preemptions = (double)thread->row->involuntary_switches / (double)thread->weight;
    if (thread->row->voluntary_switches == UNKNOWN || sleeps_of(thread) < MANY_SLEEPS ||
        no_core_ns > WAKING_NS * sleeps_of(thread) ||
        preemptions * TIME_SLICE_NS > no_core_ns / 2 ||
        thread_mean_ns(thread, thread->time.no_core_ns, OPENMP_STATES) < 0.8 * no_core_ns)
        return 0;
    return fmin(
        thread_mean_ns(thread, thread->time.state_ns, OPENMP_STATES & ~STATE_BIT(THREAD_IDLE)),
        SLEEP_NS * sleeps_of(thread));
}

void explain_slow_wakeups(const struct loss *loss, struct finding *finding)
{
    const struct shared_cpus *cpus = loss->largest->subject;
    const struct time_split *time = &loss->diagnosis->analysis->job.time;
    finding->gain_ns = figure_of(cpus->lost_ns);
    finding->cause_rank = load_rank(cpus->load);
    SAY_WHERE(finding, "One thread goes to sleep %s, and is slow to wake each time.",
              phrase_count_of(cpus->starved->row->voluntary_switches, "time").text);
    SAY_COST(finding, "Threads together spend %s in OpenMP overhead, and %s waiting.",
             phrase_time(time->state_ns[THREAD_OPENMP_OVERHEAD]).text,
             phrase_time(time->state_ns[THREAD_OPENMP_WAIT]).text);
    SAY_TRY(
        finding,
        "Let them spin: set OMP_WAIT_POLICY=active, and unset KMP_BLOCKTIME and GOMP_SPINCOUNT.");
}
