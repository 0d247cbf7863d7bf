#include "report/findings/in_stretch.h"

#include "report/findings/late_code.h"

/* Times the mean, for a thread or a rank that others have to wait for. */
#define BUSIER 1.1

const char *stretch_hides_openmp(const struct analysis *analysis)
{
    const struct analysis *run = analysis->stretch.run;
    if (!run || (double)states_sum_ns(analysis->job.time.state_ns, OPENMP_STATES) <
                    (double)analysis->job.time.measured_ns * LEAST_FINDING_PERCENT / 100)
        return NULL;
    double held_up_ns = 0;
    FOR_EACH_ROW (region_row, own, analysis->profile, ROWS_OPENMP_REGIONS) {
        const struct region_row *whole = profile_find(run->profile, ROWS_OPENMP_REGIONS, own);
        if (whole)
            held_up_ns +=
                (double)whole->most_threads *
                ((double)whole->mpi_ns + (double)whole->io_ns + (double)whole->offload_ns);
    }
    if (!analysis->stretch.mixes_threads &&
        held_up_ns < (double)analysis->job.time.measured_ns * LEAST_FINDING_PERCENT / 100)
        return NULL;
    return "Too little is kept by time to tell why this job's OpenMP threads wait.";
}

const char *stretch_hides_mpi_waits(const struct analysis *analysis)
{
    enum { MUCH_IS_ONE_IN = 4 };
    wide_int rest_ns = 0;
    if (analysis->stretch.run)
        FOR_EACH_ROW (timeline_mpi_wait_row, row, analysis->profile, ROWS_TIMELINE_MPI_WAITS)
            figure_add(&rest_ns, row->rest ? row->time_ns : 0);
    if (rest_ns <= analysis->job.time.state_ns[THREAD_MPI] / MUCH_IS_ONE_IN)
        return NULL;
    return "Too few of this job's waits in MPI are kept by time to look for their causes.";
}

struct sides {
    const struct load *load;
    int64_t late_thread;
};

/* The samples of a rank's other threads are summed, so only the first can be set against them. */
static double weight_beside_first_thread(const struct sample_row *row, const void *context)
{
    const struct sides *sides = context;
    double others = fmax(sides->load->threads - 1, 1);
    if (row->rank != sides->load->row->rank || !row->region_module)
        return 0;
    if (sides->late_thread == 0)
        return row->thread == 0 ? 1 : -1 / others;
    return row->thread == 0 ? -others : 1;
}

/* A thread's useful work is kept by time, though not by construct. */
static void say_busiest_thread(const struct loss *loss, struct finding *finding)
{
    const struct analysis *analysis = loss->diagnosis->analysis;
    const struct load *load = loss->largest->load;
    const struct timeline_thread_row *busiest = NULL;
    double all_ns = 0;
    FOR_EACH_ROW (timeline_thread_row, row, analysis->profile, ROWS_TIMELINE_THREADS) {
        if (row->rank != load->row->rank)
            continue;
        all_ns += (double)row->useful_ns;
        if (row->thread != UNKNOWN && (!busiest || row->useful_ns > busiest->useful_ns))
            busiest = row;
    }
    /* Serial code is all the first thread's, and no part of the construct. */
    double serial_ns = load->idle_ns * load->ranks / fmax(load->threads - 1, 1);
    double mean_ns = (all_ns - serial_ns) / load->threads;
    double most_ns = !busiest ? 0 : (double)busiest->useful_ns - (busiest->thread ? 0 : serial_ns);
    if (!busiest || mean_ns <= 0 || most_ns < BUSIER * mean_ns)
        return;
    finding->cause_thread = busiest->thread;
    finding->cause_activity = ACTIVITY_COMPUTE;
    SAY_WHERE(finding, "Thread %s", phrase_number(busiest->thread).text);
    if (analysis->job.row->ranks > 1 && load_rank(load) != UNKNOWN)
        SAY(finding, " of rank %s", phrase_number(load_rank(load)).text);
    SAY(finding, " works %.1f times the mean", most_ns / mean_ns);
    struct late_code code = late_code_find(loss->diagnosis, weight_beside_first_thread,
                                           &(struct sides){load, busiest->thread});
    if (code.line && code.function_ns >= (most_ns - mean_ns) / 2) {
        SAY(finding, ", above all in ");
        say_late_code(&code, finding);
    }
    SAY(finding, ".");
}

bool explain_in_stretch(const struct loss *loss, struct finding *finding)
{
    const struct rank_summary *rank = rank_of(loss->diagnosis, loss->largest->load);
    if (loss->largest->kind != OPENMP_IMBALANCE || rank->thread_count == 0 ||
        rank->by_thread[rank->thread_count - 1].row->thread != OTHER_THREADS)
        return false;
    finding->cause_activity = state_names[THREAD_UNKNOWN].name;
    say_busiest_thread(loss, finding);
    SAY_COST(finding, "Threads together wait %s at the %s construct in %s.",
             phrase_span(loss->cost_ns).text, loss->largest->key.name,
             phrase_place(&finding->place).text);
    SAY_TRY(finding, "Share the work evenly among the threads.");
    return true;
}

static bool is_one_of(const char *name, const char *names)
{
    return name && text_has_word(names, name, strlen(name));
}

bool stretch_has_busy_host(const struct analysis *analysis)
{
    const struct findings *findings =
        analysis->stretch.run ? analysis->stretch.run->findings : NULL;
    for (size_t index = 0; findings && index < findings->count; index++)
        if (strcmp(findings->items[index].kind, "busy_host") == 0)
            return true;
    return false;
}

static bool works_more(const struct diagnosis *diagnosis, int64_t rank)
{
    const struct job_summary *job = &diagnosis->analysis->job;
    const struct load *load = loads_find(diagnosis->loads, rank);
    return load && (double)states_sum_ns(rank_of(diagnosis, load)->time.state_ns, WORK_STATES) >=
                       BUSIER * (double)states_sum_ns(job->time.state_ns, WORK_STATES) /
                           (double)job->present_ranks;
}

static bool rests_on_work(const struct diagnosis *diagnosis, const struct finding *finding)
{
    if (finding_is(finding, DELAY_KINDS))
        return works_more(diagnosis, finding->cause_rank);
    if (strcmp(finding->kind, "openmp_imbalance") == 0)
        return finding->cause_thread != UNKNOWN &&
               is_one_of(finding->cause_activity, "compute blocked");
    return is_one_of(finding->kind, "serial_code file_io blocked slowdown numa_spread");
}

void stretch_drop_unsure(const struct diagnosis *diagnosis, struct findings *findings)
{
    struct finding *lack = NULL;
    for (size_t index = 0; diagnosis->analysis->stretch.run && index < findings->count; index++)
        lack = finding_is(&findings->items[index], LACK_OF_CORES_KINDS) ? &findings->items[index]
                                                                        : lack;
    if (!lack)
        return;
    SAY_NOTE(lack,
             "The loss may be larger, as a stretch lacks the time with no core in MPI and OpenMP.");
    size_t count = findings->count;
    findings->count = 0;
    for (struct finding *each = findings->items; each < findings->items + count; each++)
        if (finding_is(each, LACK_OF_CORES_KINDS) || rests_on_work(diagnosis, each))
            findings->items[findings->count++] = *each;
}
