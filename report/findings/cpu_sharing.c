#include "report/findings/cpu_sharing.h"

#include <stdlib.h>

/* CPUs are what holds a job up only if they spend this share of their time on useful work. */
#define BUSY_SHARE 0.6

struct host_thread {
    const struct thread_row *row;
    const struct time_split *time;
    const struct load *load;
    double working_cpu_ns; /* its CPU time in useful work */
};

/* The threads of one host that may run on the same CPUs. */
struct cpu_group {
    double cpu_count;
    double least_ns; /* of work, for a thread to count */
    double threads;  /* those that count, as in the sums */
    double most_ns, working_cpu_ns, cpu_ns, useful_ns, measured_ns;
};

double count_cpus(const char *list)
{
    double count = 0;
    for (char *end = NULL; *list; list = end + (*end != '\0')) {
        double first = (double)strtoull(list, &end, 10);
        double last = *end == '-' ? (double)strtoull(end + 1, &end, 10) : first;
        count += fmax(last - first + 1, 0);
    }
    return fmax(count, 1);
}

static int by_host(const void *left, const void *right)
{
    return name_order(((const struct host_thread *)left)->load->row->host,
                      ((const struct host_thread *)right)->load->row->host);
}

static int by_cpu_group(const void *left, const void *right)
{
    const struct host_thread *a = left, *b = right;
    int order = by_host(a, b);
    return order ? order : name_order(a->row->cpus, b->row->cpus);
}

/* Work, and any waiting for a core that stretched it. */
static double on_or_off_cpu_ns(const struct time_split *time)
{
    return (double)states_sum_ns(time->state_ns, STATE_BIT(THREAD_USEFUL) |
                                                     STATE_BIT(THREAD_CPU_WAIT) |
                                                     STATE_BIT(THREAD_UNKNOWN));
}

/* Without samples, all that is certain is the CPU time that the other states cannot hold. */
static size_t list_threads(const struct diagnosis *diagnosis, struct host_thread *threads)
{
    const struct analysis *analysis = diagnosis->analysis;
    const struct samples *samples = &analysis->samples.samples;
    size_t count = 0, next = 0;
    for (size_t index = 0; index < analysis->job.thread_count; index++) {
        const struct thread_row *row = analysis->job.by_thread[index].row;
        const struct time_split *time = &analysis->job.by_thread[index].time;
        double sampled_ns = 0;
        for (; next < samples->count && samples->items[next].row->rank == row->rank &&
               samples->items[next].row->thread == row->thread;
             next++)
            if (samples->items[next].state == SAMPLE_USEFUL)
                sampled_ns += (double)samples->items[next].row->time_ns;
        double useful_ns = on_or_off_cpu_ns(time);
        double certain_ns = (double)row->cpu_ns + useful_ns - (double)time->measured_ns;
        const struct load *load = loads_find(diagnosis->loads, row->rank);
        if (thread_has_ledger(row) && row->cpus && load->row->host && row->cpu_ns != UNKNOWN)
            threads[count++] = (struct host_thread){row, time, load,
                                                    fmin(fmax(sampled_ns, certain_ns), useful_ns)};
    }
    qsort(threads, count, sizeof *threads, by_cpu_group);
    return count;
}

static bool is_working(const struct cpu_group *group, const struct host_thread *thread)
{
    return thread->working_cpu_ns >= group->least_ns;
}

static struct cpu_group cpu_group_of(const struct host_thread *first, const struct host_thread *end,
                                     enum finding_kind kind)
{
    struct cpu_group group = {.cpu_count = count_cpus(first->row->cpus)};
    for (const struct host_thread *thread = first; thread < end; thread++)
        group.most_ns = fmax(group.most_ns, thread->working_cpu_ns);
    /* An idle CPU could help even a thread with little work. Another host is worth its price only
     * for threads with much. */
    group.least_ns = group.most_ns / (kind == SHARED_CORES ? 10 : 2);
    for (const struct host_thread *thread = first; thread < end; thread++) {
        if (!is_working(&group, thread))
            continue;
        group.threads++;
        group.working_cpu_ns += thread->working_cpu_ns;
        group.cpu_ns += (double)thread->row->cpu_ns;
        group.useful_ns += on_or_off_cpu_ns(thread->time);
        group.measured_ns += (double)thread->time->measured_ns;
    }
    return group;
}

/* The CPUs need this long for the work, where the busiest thread alone would need only its own.
 * Threads that are bound together also take the CPU from each other to spin in their waits. */
static double delay_of(const struct cpu_group *group, enum finding_kind kind)
{
    bool computes = group->working_cpu_ns >= group->useful_ns / (2 * group->threads);
    if (group->threads <= group->cpu_count || !computes)
        return 0;
    double needed_ns =
        kind == SHARED_CORES ? fmax(group->cpu_ns, group->working_cpu_ns) : group->working_cpu_ns;
    double wall_ns = group->measured_ns / group->threads;
    double delay_ns = fmin(needed_ns / group->cpu_count, wall_ns) - group->most_ns;
    /* Threads that work in turn, as under a lock, leave CPUs spare and would gain nothing by more.
     */
    if (group->working_cpu_ns < BUSY_SHARE * group->cpu_count * wall_ns)
        return fmin(delay_ns, (group->useful_ns - group->working_cpu_ns) / group->threads);
    return delay_ns;
}

static void charge_cpu_group(struct diagnosis *diagnosis, const struct host_thread *first,
                             const struct host_thread *end, double host_threads)
{
    struct shared_cpus *cpus = arena_array(diagnosis->arena, 1, sizeof *cpus);
    if (!cpus)
        return;
    double host_cpus = (double)first->load->row->host_cpus;
    bool others_idle = count_cpus(first->row->cpus) < host_cpus && host_threads <= host_cpus;
    enum finding_kind kind = others_idle ? SHARED_CORES : OVERSUBSCRIPTION;
    const struct cpu_group sums = cpu_group_of(first, end, kind), *group = &sums;
    *cpus = (struct shared_cpus){first->load, first->row->cpus, group->cpu_count,
                                 .threads = group->threads};
    double lost_ns = delay_of(group, kind);
    if (lost_ns * 100 < first->load->wall_ns * LEAST_FINDING_PERCENT)
        return;
    /* What did not stretch the threads' useful time shows in their waits, and is not lost twice. */
    double in_waits_ns = lost_ns * group->threads - (group->useful_ns - group->working_cpu_ns);
    double share = fmin(fmax(in_waits_ns, 0) / fmax(group->measured_ns - group->useful_ns, 1), 1);
    for (const struct host_thread *thread = first; thread < end; thread++) {
        if (!is_working(group, thread))
            continue;
        struct rank_facts *facts = facts_of(diagnosis, thread->load);
        diagnosis_charge_whole(diagnosis,
                               (struct charge){kind, NOWHERE, thread->load, lost_ns,
                                               lost_ns / thread->load->threads, .subject = cpus});
        facts->cpu_sharing_share = fmax(facts->cpu_sharing_share, share);
    }
}

void charge_cpu_sharing(struct diagnosis *diagnosis)
{
    struct host_thread *threads = arena_array(
        diagnosis->arena, diagnosis->analysis->profile->sets[ROWS_THREADS].count, sizeof *threads);
    if (!threads)
        return;
    const struct host_thread *all_end = threads + list_threads(diagnosis, threads);
    for (const struct host_thread *host = threads, *host_end = host; host < all_end;
         host = host_end) {
        while (host_end < all_end && by_host(host, host_end) == 0)
            host_end++;
        for (const struct host_thread *thread = host; thread < host_end; thread++) {
            struct rank_facts *facts = facts_of(diagnosis, thread->load);
            facts->stretch = facts->threads_per_cpu =
                (double)(host_end - host) / fmax((double)host->load->row->host_cpus, 1);
        }
        double host_threads = cpu_group_of(host, host_end, SHARED_CORES).threads;
        for (const struct host_thread *first = host, *end = first; first < host_end; first = end) {
            while (end < host_end && by_cpu_group(first, end) == 0)
                end++;
            charge_cpu_group(diagnosis, first, end, host_threads);
        }
    }
}
