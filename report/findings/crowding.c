/* Threads that have too few CPUs between them. */
#include "report/findings/diagnosis.h"

#include <stdlib.h>

/* Of their time, that CPUs spend on useful work if they are what holds the job up. */
#define BUSY_SHARE 0.6

struct runner {
    const struct thread_row *row;
    const struct time_split *time;
    const struct load *load;
    double working_cpu_ns; /* its CPU time in useful work */
};

/* The threads of one host that may run on the same CPUs. */
struct crowd {
    const char *cpus;
    double cpu_count;
    double least_ns; /* of work, for a thread to count */
    double threads;  /* those that count, as in the sums */
    double most_ns, working_cpu_ns, cpu_ns, useful_ns, measured_ns;
};

/* In a list such as "0-3,8". */
static double count_cpus(const char *list)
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
    return name_order(((const struct runner *)left)->load->row->host,
                      ((const struct runner *)right)->load->row->host);
}

static int by_crowd(const void *left, const void *right)
{
    const struct runner *a = left, *b = right;
    int order = by_host(a, b);
    return order ? order : name_order(a->row->cpus, b->row->cpus);
}

/* Without samples, all that is certain is the CPU time that the other states cannot hold. */
static size_t list_runners(const struct diagnosis *diagnosis, struct runner *runners)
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
        double useful_ns = (double)time->state_ns[THREAD_USEFUL];
        double certain_ns = (double)row->cpu_ns + useful_ns - (double)time->measured_ns;
        const struct load *load = loads_find(diagnosis->loads, row->rank);
        if (thread_has_ledger(row) && row->cpus && load->row->host && row->cpu_ns != UNKNOWN)
            runners[count++] =
                (struct runner){row, time, load, fmin(fmax(sampled_ns, certain_ns), useful_ns)};
    }
    qsort(runners, count, sizeof *runners, by_crowd);
    return count;
}

static bool is_working(const struct crowd *crowd, const struct runner *runner)
{
    return runner->working_cpu_ns >= crowd->least_ns;
}

static struct crowd crowd_of(const struct runner *first, const struct runner *end,
                             enum finding_kind kind)
{
    struct crowd crowd = {first->row->cpus, .cpu_count = count_cpus(first->row->cpus)};
    for (const struct runner *runner = first; runner < end; runner++)
        crowd.most_ns = fmax(crowd.most_ns, runner->working_cpu_ns);
    /* A CPU that stands idle could take any work. One that must be bought should get much. */
    crowd.least_ns = crowd.most_ns / (kind == SHARED_CORES ? 10 : 2);
    for (const struct runner *runner = first; runner < end; runner++) {
        if (!is_working(&crowd, runner))
            continue;
        crowd.threads++;
        crowd.working_cpu_ns += runner->working_cpu_ns;
        crowd.cpu_ns += (double)runner->row->cpu_ns;
        crowd.useful_ns += (double)runner->time->state_ns[THREAD_USEFUL];
        crowd.measured_ns += (double)runner->time->measured_ns;
    }
    return crowd;
}

/* The CPUs need this long for the work, where the busiest thread alone would need only its own.
 * Threads that are bound together also take the CPU from each other to spin in their waits. */
static double delay_of(const struct crowd *crowd, enum finding_kind kind)
{
    bool computes = crowd->working_cpu_ns >= crowd->useful_ns / (2 * crowd->threads);
    if (crowd->threads <= crowd->cpu_count || !computes)
        return 0;
    double needed_ns =
        kind == SHARED_CORES ? fmax(crowd->cpu_ns, crowd->working_cpu_ns) : crowd->working_cpu_ns;
    double wall_ns = crowd->measured_ns / crowd->threads;
    double delay_ns = fmin(needed_ns / crowd->cpu_count, wall_ns) - crowd->most_ns;
    /* Threads that work in turn, as under a lock, leave CPUs spare and would gain nothing by more.
     */
    if (crowd->working_cpu_ns < BUSY_SHARE * crowd->cpu_count * wall_ns)
        return fmin(delay_ns, (crowd->useful_ns - crowd->working_cpu_ns) / crowd->threads);
    return delay_ns;
}

static void book_crowd(struct diagnosis *diagnosis, const struct runner *first,
                       const struct runner *end, double host_threads)
{
    struct crowd *crowd = arena_array(diagnosis->arena, 1, sizeof *crowd);
    if (!crowd)
        return;
    double host_cpus = (double)first->load->row->host_cpus;
    bool others_idle = count_cpus(first->row->cpus) < host_cpus && host_threads <= host_cpus;
    enum finding_kind kind = others_idle ? SHARED_CORES : OVERSUBSCRIPTION;
    *crowd = crowd_of(first, end, kind);
    double lost_ns = delay_of(crowd, kind);
    if (lost_ns * 100 < first->load->wall_ns * LEAST_FINDING_PERCENT)
        return;
    /* What did not stretch the threads' useful time shows in their waits, and is not lost twice. */
    double in_waits_ns = lost_ns * crowd->threads - (crowd->useful_ns - crowd->working_cpu_ns);
    double share = fmin(fmax(in_waits_ns, 0) / fmax(crowd->measured_ns - crowd->useful_ns, 1), 1);
    for (const struct runner *runner = first; runner < end; runner++) {
        if (!is_working(crowd, runner))
            continue;
        struct account *account = account_of(diagnosis, runner->load);
        double earlier_share = account->crowded_share;
        account->crowded_share = 0;
        diagnosis_book(diagnosis, (struct booking){kind, NOWHERE, runner->load, lost_ns,
                                                   lost_ns / runner->load->threads, crowd});
        account->crowded_share = fmax(earlier_share, share);
    }
}

void book_crowding(struct diagnosis *diagnosis)
{
    struct runner *runners = arena_array(
        diagnosis->arena, diagnosis->analysis->profile->sets[ROWS_THREADS].count, sizeof *runners);
    if (!runners)
        return;
    const struct runner *all_end = runners + list_runners(diagnosis, runners);
    for (const struct runner *host = runners, *host_end = host; host < all_end; host = host_end) {
        while (host_end < all_end && by_host(host, host_end) == 0)
            host_end++;
        for (const struct runner *runner = host; runner < host_end; runner++)
            account_of(diagnosis, runner->load)->stretch =
                (double)(host_end - host) / fmax((double)host->load->row->host_cpus, 1);
        double host_threads = crowd_of(host, host_end, SHARED_CORES).threads;
        for (const struct runner *first = host, *end = first; first < host_end; first = end) {
            while (end < host_end && by_crowd(first, end) == 0)
                end++;
            book_crowd(diagnosis, first, end, host_threads);
        }
    }
}

static struct phrase binding_option(const struct job_row *job, const struct load *load)
{
    wide_int threads = figure_of(load->threads);
    if (!job->mpi_library)
        return phrase_text("OMP_PLACES=cores OMP_PROC_BIND=spread, and no narrower taskset");
    const char *option = strstr(job->mpi_library, "Open MPI") ? "mpirun --map-by slot:PE="
                                                              : "mpiexec -bind-to core:";
    return phrase_format("%s%s, or srun --cpus-per-task=%s", option, phrase_number(threads).text,
                         phrase_number(threads).text);
}

void explain_shared_cores(const struct diagnosis *diagnosis, const struct loss *loss,
                          struct finding *finding)
{
    const struct crowd *crowd = loss->largest->subject;
    const struct load *load = loss->largest->load;
    SAY(finding, "On %s, %s are bound to %s (%s), while others of its %s are idle. Try %s.",
        phrase_text(load->row->host).text,
        phrase_count_of(figure_of(crowd->threads), "working thread").text,
        phrase_count_of(figure_of(crowd->cpu_count), "CPU").text,
        phrase_keep_start(crowd->cpus, 24).text, phrase_count(load->row->host_cpus).text,
        binding_option(diagnosis->analysis->job.row, load).text);
}

void explain_oversubscription(const struct diagnosis *diagnosis, const struct loss *loss,
                              struct finding *finding)
{
    (void)diagnosis;
    const struct crowd *crowd = loss->largest->subject;
    SAY(finding,
        "On %s, %s share %s. The gain takes a CPU for each: try more hosts, or fewer ranks "
        "(mpirun -np) or threads (OMP_NUM_THREADS).",
        phrase_text(loss->largest->load->row->host).text,
        phrase_count_of(figure_of(crowd->threads), "working thread").text,
        phrase_count_of(figure_of(crowd->cpu_count), "CPU").text);
}
