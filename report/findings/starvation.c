/* Works out what the measured waiting for a core costs, and whose threads took the cores. */
#include "common/profile/rows/fold_rows.h"
#include "common/sources/sleeps/rows.h"
#include "report/findings/cpu_sharing.h"
#include "report/findings/file_io.h"
#include "report/findings/in_stretch.h"
#include "report/findings/openmp_teams.h"
#include "report/findings/wakeups.h"

/* Delays of different threads add up where each waits for all, but they also overlap. */
enum { MOST_ADDED_THREADS = 8 };

/* A few time slices. */
#define LEAST_BUSY_HOST_NS 50e6

static const struct load *load_of(const struct diagnosis *diagnosis,
                                  const struct thread_summary *thread)
{
    return loads_find(diagnosis->loads, thread->row->rank);
}

/* Which stretches the thread's own work. */
static double no_core_in_work_ns(const struct thread_summary *thread)
{
    return thread_mean_ns(thread, thread->time.state_ns, STATE_BIT(THREAD_CPU_WAIT)) +
           thread_mean_ns(thread, thread->time.no_core_ns, OWN_STATES & ~STATE_BIT(THREAD_IO)) +
           starved_in_io_ns(thread);
}

/* Which costs nothing while the thread would wait anyway. */
static double no_core_in_waits_ns(const struct thread_summary *thread)
{
    return thread_mean_ns(thread, thread->time.no_core_ns, ALL_STATES & ~OWN_STATES);
}

static double no_core_ns(const struct thread_summary *thread)
{
    return no_core_in_work_ns(thread) + no_core_in_waits_ns(thread);
}

/* One for each thread of the job, summed over those that it stands for. */
static double *list_mutex_waits(const struct diagnosis *diagnosis)
{
    const struct profile *profile = diagnosis->analysis->profile;
    const struct row_set *threads = &profile->sets[ROWS_THREADS];
    double *waits_ns = arena_array(diagnosis->arena, threads->count, sizeof *waits_ns);
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS) {
        const struct thread_row *thread = profile_find(
            profile, ROWS_THREADS, &(struct thread_row){.rank = row->rank, .thread = row->thread});
        if (waits_ns && thread && row->before_init != 1 && construct_is_mutex(row))
            waits_ns[thread - (const struct thread_row *)threads->rows] += (double)row->wait_ns;
    }
    return waits_ns;
}

/* A thread that has no core in a transfer holds its partner up, which then holds it up as long
 * again. */
static double time_with_core_ns(const struct thread_summary *thread, enum thread_state state)
{
    return fmax(thread_mean_ns(thread, thread->time.state_ns, STATE_BIT(state)) -
                    2 * thread_mean_ns(thread, thread->time.no_core_ns, STATE_BIT(state)),
                0);
}

/* The thread's time if it had a core throughout, and waited only at mutexes, which are then held
 * for less time too. */
static double least_time_ns(const struct load *load, const struct thread_summary *thread,
                            double mutex_wait_ns)
{
    const struct time_split *time = &thread->time;
    double own_ns = thread_mean_ns(thread, time->state_ns, OWN_STATES);
    double ns = own_ns - no_core_in_work_ns(thread);
    ns += fmin(mutex_wait_ns / (double)thread->weight / fmax(own_ns, 1), load->threads - 1) * ns;
    double overhead_ns = time_with_core_ns(thread, THREAD_OPENMP_OVERHEAD);
    /* A thread also sleeps in the runtime, until a starved one has started or joined. */
    if (no_core_in_waits_ns(thread) >= overhead_ns / 4)
        overhead_ns = fmin(overhead_ns, ns);
    return ns + overhead_ns + fmax(time_with_core_ns(thread, THREAD_MPI) - load->wait_ns, 0);
}

/* The job cannot be shorter than its busiest thread, nor gain more than the host's threads lack. */
static double lost_wall_ns(const struct diagnosis *diagnosis, const char *host)
{
    double longest_ns = 0, least_ns = 0, in_work_ns = 0, most_in_work_ns = 0, in_waits_ns = 0;
    const struct job_summary *job = &diagnosis->analysis->job;
    const double *mutex_waits_ns = list_mutex_waits(diagnosis);
    FOR_EACH_THREAD (thread, job) {
        const struct load *load = load_of(diagnosis, thread);
        if (!thread->counts || !mutex_waits_ns)
            continue;
        longest_ns = fmax(longest_ns, thread_mean_ns(thread, thread->time.state_ns, ALL_STATES));
        least_ns =
            fmax(least_ns, least_time_ns(load, thread, mutex_waits_ns[thread - job->by_thread]));
        if (load->row->host != host)
            continue;
        in_work_ns += no_core_in_work_ns(thread);
        most_in_work_ns = fmax(most_in_work_ns, no_core_in_work_ns(thread));
        in_waits_ns = fmax(in_waits_ns, no_core_in_waits_ns(thread));
    }
    return fmin(longest_ns - least_ns,
                fmin(in_work_ns, MOST_ADDED_THREADS * most_in_work_ns) + 2 * in_waits_ns);
}

/* Spinning takes a core just as work does. A stretch or a killed rank has no CPU time, so there any
 * wait with a core may spin.
 */
static double on_cpu_ns(const struct thread_summary *thread)
{
    if (thread->row->cpu_ns == UNKNOWN)
        return (double)states_sum_ns(thread->time.state_ns, ALL_STATES & ~OFF_CPU_STATES) -
               (double)thread->weight *
                   thread_mean_ns(thread, thread->time.no_core_ns, ALL_STATES & ~OFF_CPU_STATES);
    return fmax((double)thread->row->cpu_ns, (double)thread->time.state_ns[THREAD_USEFUL]);
}

/* A library's thread may have no list of its own, and starts with that of the main thread. */
static const char *cpus_of(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    return thread->row->cpus ? thread->row->cpus
                             : rank_of(diagnosis, load_of(diagnosis, thread))->by_thread->row->cpus;
}

/* Folded ranks are taken to be like the host's listed ones. Their bindings are unknown, so they are
 * counted only where the CPUs are all of the host's. */
static double count_ranks_per_listed(const struct diagnosis *diagnosis,
                                     const struct shared_cpus *cpus)
{
    const struct profile *profile = diagnosis->analysis->profile;
    const struct rank_row *rank = cpus->load->row;
    double listed = 0, folded = 0;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS)
        listed += row->host == rank->host && row->rank != OTHER_RANKS;
    FOR_EACH_ROW (folded_row, row, profile, ROWS_FOLDED)
        folded += row->host == rank->host ? (double)row->ranks : 0;
    return cpus->count >= (double)rank->host_cpus ? 1 + folded / listed : 1;
}

/* Counts the threads that want the CPUs for a tenth as long as `starved` does. Returns whether
 * they explain the waiting, or are so many that they would wait without other processes too. */
static bool count_own_threads(const struct diagnosis *diagnosis, struct shared_cpus *cpus,
                              const struct thread_summary *starved)
{
    double cpu_ns = 0, least_ns = (on_cpu_ns(starved) + no_core_ns(starved)) / 10;
    FOR_EACH_THREAD (thread, &diagnosis->analysis->job) {
        if (load_of(diagnosis, thread)->row->host != cpus->load->row->host ||
            thread->row->rank == OTHER_RANKS ||
            (cpus->list && cpus_of(diagnosis, thread) != cpus->list) ||
            on_cpu_ns(thread) + no_core_ns(thread) < least_ns)
            continue;
        cpus->threads += (double)thread->weight;
        cpus->library_threads += thread_has_ledger(thread->row) ? 0 : (double)thread->weight;
        cpus->useful_ns += (double)thread->time.state_ns[THREAD_USEFUL];
        cpus->no_core_ns += (double)thread->weight * no_core_ns(thread);
        cpu_ns += on_cpu_ns(thread);
    }
    double scale = count_ranks_per_listed(diagnosis, cpus);
    cpus->threads *= scale;
    cpus->library_threads *= scale;
    cpus->useful_ns *= scale;
    cpus->no_core_ns *= scale;
    if (cpus->count <= 0)
        return false;
    /* While all the CPUs run some of them, only the others can wait. */
    cpus->has_other_processes =
        scale * cpu_ns * (cpus->threads - cpus->count) / cpus->count < cpus->no_core_ns / 2;
    double ready = (scale * cpu_ns + cpus->no_core_ns) / cpus->load->wall_ns;
    return !cpus->has_other_processes || ready >= 1.5 * cpus->count;
}

static enum finding_kind find_cause(const struct diagnosis *diagnosis,
                                    const struct thread_summary *starved, struct shared_cpus *cpus)
{
    const struct load *load = load_of(diagnosis, starved);
    const char *list = cpus_of(diagnosis, starved);
    struct shared_cpus host = {load, .count = fmax((double)load->row->host_cpus, 0)};
    *cpus = (struct shared_cpus){load, list, .count = list ? count_cpus(list) : host.count};
    bool fills_host = count_own_threads(diagnosis, &host, starved);
    if (count_own_threads(diagnosis, cpus, starved))
        return list && host.threads <= host.count ? SHARED_CORES : OVERSUBSCRIPTION;
    host.are_unbound = cpus->threads > 1 && cpus->count > 1;
    *cpus = host;
    return fills_host ? OVERSUBSCRIPTION : BUSY_HOST;
}

/* Each thread loses the same wall time: in its own work, or else in waiting for those that do. */
static void charge_load(struct diagnosis *diagnosis, const struct load *load,
                        enum finding_kind kind, const struct shared_cpus *cpus)
{
    const struct rank_summary *rank = rank_of(diagnosis, load);
    double cost_ns = 0, waits_ns = 0, lost_in_waits_ns = 0;
    FOR_EACH_THREAD (thread, rank) {
        double weight = thread->counts ? (double)thread->weight : 0;
        double in_work_ns = fmin(no_core_in_work_ns(thread), cpus->lost_ns);
        double waited_ns = thread_mean_ns(thread, thread->time.state_ns, ALL_STATES & ~OWN_STATES);
        double in_waits_ns = fmin(cpus->lost_ns - in_work_ns, waited_ns);
        cost_ns += weight * (in_work_ns + in_waits_ns);
        waits_ns += weight * waited_ns;
        lost_in_waits_ns += weight * in_waits_ns;
    }
    if (!cpus->is_noise)
        diagnosis_charge_whole(diagnosis,
                               (struct charge){kind, NOWHERE, load, cost_ns, 0, .subject = cpus});
    struct rank_facts *facts = facts_of(diagnosis, load);
    facts->cpu_sharing_share = lost_in_waits_ns / fmax(waits_ns, 1);
    facts->is_starved = facts->cpu_sharing_share >= 0.5;
    facts->stretch = 1 + facts->own_ns[THREAD_CPU_WAIT] / fmax(facts->own_ns[THREAD_USEFUL], 1);
}

static double monitors_cpu_ns(const struct diagnosis *diagnosis, const char *host)
{
    double ns = 0;
    FOR_EACH_ROW (monitor_row, monitor, diagnosis->analysis->profile, ROWS_MONITORS) {
        const struct load *load = loads_find(diagnosis->loads, monitor->rank);
        ns += load && load->row->host == host ? (double)monitor->cpu_ns : 0;
    }
    return ns;
}

/* The profiler's own threads take cores too, and so does any host's housekeeping. */
static bool is_by_other_jobs(const struct diagnosis *diagnosis, const struct shared_cpus *cpus,
                             double least_ns)
{
    double own_share =
        monitors_cpu_ns(diagnosis, cpus->load->row->host) / fmax(cpus->no_core_ns, 1);
    return (1 - own_share) * cpus->lost_ns >= fmax(least_ns, LEAST_BUSY_HOST_NS);
}

void charge_starvation(struct diagnosis *diagnosis)
{
    const struct thread_summary *starved = NULL;
    FOR_EACH_THREAD (thread, &diagnosis->analysis->job)
        if (thread->counts && thread->row->rank != OTHER_RANKS &&
            (!starved || no_core_ns(thread) > no_core_ns(starved)))
            starved = thread;
    double least_ns = (double)diagnosis->analysis->job.wall_ns * LEAST_FINDING_PERCENT / 100;
    struct shared_cpus *cpus = arena_array(diagnosis->arena, 1, sizeof *cpus);
    if (!cpus || !starved || no_core_ns(starved) < least_ns)
        return;
    enum finding_kind kind = find_cause(diagnosis, starved, cpus);
    kind = stretch_has_busy_host(diagnosis->analysis) ? BUSY_HOST : kind;
    cpus->lost_ns = lost_wall_ns(diagnosis, cpus->load->row->host);
    cpus->starved = starved;
    double waking_ns = kind == BUSY_HOST ? wakeups_lost_ns(starved, no_core_ns(starved)) : 0;
    if (waking_ns > 0) {
        kind = SLOW_WAKEUPS;
        cpus->lost_ns = waking_ns;
    }
    cpus->is_noise = kind == BUSY_HOST && !is_by_other_jobs(diagnosis, cpus, least_ns);
    for (size_t index = 0; cpus->lost_ns >= least_ns && index < diagnosis->loads->count; index++)
        charge_load(diagnosis, &diagnosis->loads->items[index], kind, cpus);
}
