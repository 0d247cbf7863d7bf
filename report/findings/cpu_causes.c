/* Explains shared cores, oversubscription and a busy host. */
#include "report/findings/cpu_sharing.h"

#define OTHER_PROCESSES ", beside other processes"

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

/* By the library in which threads with no ledger were sampled longest. NULL if none is known. */
static const char *thread_variable(const struct analysis *analysis)
{
    static const struct {
        const char *module, *variable;
    } libraries[] = {{"openblas", "OPENBLAS_NUM_THREADS"},
                     {"libmkl", "MKL_NUM_THREADS"},
                     {"libblis", "BLIS_NUM_THREADS"}};
    const struct samples *samples = &analysis->samples.samples;
    const struct sample *longest = NULL;
    const char *variable = NULL;
    for (const struct sample *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        const char *module = sample->path->line->function->module_name;
        const struct thread_row *thread = profile_find(
            analysis->profile, ROWS_THREADS,
            &(struct thread_row){.rank = sample->row->rank, .thread = sample->row->thread});
        if (!module || !thread || thread_has_ledger(thread) ||
            (longest && longest->row->time_ns >= sample->row->time_ns))
            continue;
        for (size_t index = 0; index < COUNT_OF(libraries); index++)
            if (strstr(module, libraries[index].module)) {
                longest = sample;
                variable = libraries[index].variable;
            }
    }
    return variable;
}

/* Starts with the host, and sets what a measured loss gives. */
static const struct shared_cpus *say_host(const struct loss *loss, struct finding *finding)
{
    const struct shared_cpus *cpus = loss->largest->subject;
    if (cpus->lost_ns > 0) {
        finding->gain_ns = figure_of(cpus->lost_ns);
        finding->cause_rank = load_rank(cpus->load);
        /* The rest is waiting and transfer, which may have had causes of their own. */
        finding->gain_is_limit =
            cpus->lost_ns > 1.5 * facts_of(loss->diagnosis, cpus->load)->own_ns[THREAD_CPU_WAIT];
    }
    if (cpus->no_core_ns > 0)
        SAY_COST(finding, "%s %s for a core%s.",
                 cpus->threads < 2 ? "It waits" : "Together they wait",
                 phrase_span(cpus->no_core_ns).text,
                 cpus->threads < 2 ? "" : ", and hold each other up meanwhile");
    const char *host = cpus->load->row->host;
    SAY_WHERE(finding, "On %s, ", host ? phrase_keep_start(host, 64).text : "one host");
    return cpus;
}

static struct phrase phrase_threads(const struct shared_cpus *cpus)
{
    return phrase_count_of(figure_of(cpus->threads), "working thread");
}

static struct phrase phrase_cpus(const struct shared_cpus *cpus)
{
    return phrase_count_of(figure_of(cpus->count), "CPU");
}

/* Says so, and what to try, if the program's own threads alone would have enough CPUs. */
static bool say_library_threads(const struct loss *loss, const struct shared_cpus *cpus,
                                struct finding *finding)
{
    if (cpus->library_threads < 1 || cpus->threads - cpus->library_threads > cpus->count)
        return false;
    const char *variable = thread_variable(loss->diagnosis->analysis);
    SAY_TITLE(finding, "A library's threads take the cores");
    SAY_WHERE(finding, "%s of them %s neither MPI's nor OpenMP's.",
              phrase_count(figure_of(cpus->library_threads)).text,
              cpus->library_threads < 2 ? "is" : "are");
    /* Any real work of theirs is then left to the others. */
    finding->gain_is_limit = true;
    if (variable)
        SAY_TRY(finding, "Set %s=1.", variable);
    else
        SAY_TRY(finding, "Have the code that starts them start fewer.");
    return true;
}

void explain_shared_cores(const struct loss *loss, struct finding *finding)
{
    const struct shared_cpus *cpus = say_host(loss, finding);
    SAY(finding, "%s are bound to %s (%s)%s its %s%s.", phrase_threads(cpus).text,
        phrase_cpus(cpus).text, phrase_keep_start(cpus->list, 24).text,
        cpus->has_other_processes ? " of" : ", while others of",
        phrase_count(cpus->load->row->host_cpus).text,
        cpus->has_other_processes ? OTHER_PROCESSES : " are idle");
    if (!say_library_threads(loss, cpus, finding))
        SAY_TRY(finding, "Give each thread a core: %s.",
                binding_option(loss->diagnosis->analysis->job.row, cpus->load).text);
}

void explain_oversubscription(const struct loss *loss, struct finding *finding)
{
    const struct shared_cpus *cpus = say_host(loss, finding);
    SAY(finding, "%s share %s%s.", phrase_threads(cpus).text, phrase_cpus(cpus).text,
        cpus->has_other_processes ? OTHER_PROCESSES : "");
    if (say_library_threads(loss, cpus, finding))
        return;
    /* As many threads as CPUs would still have all the work to do. */
    double by_fewer_ns = fmin(cpus->load->wall_ns - cpus->useful_ns / cpus->count, cpus->lost_ns);
    if (cpus->lost_ns > 0 && by_fewer_ns >= cpus->lost_ns / 3) {
        finding->gain_ns = figure_of(by_fewer_ns);
        bool has_teams = cpus->load->threads > 1;
        bool has_spare_ranks = !has_teams || cpus->threads / cpus->load->threads > cpus->count;
        SAY_TRY(finding, "Run only %s there, with fewer %s%s%s.",
                phrase_count(figure_of(cpus->count)).text,
                has_teams ? "threads (OMP_NUM_THREADS)" : "",
                has_teams && has_spare_ranks ? " and fewer " : "",
                has_spare_ranks ? "ranks (mpirun -np)" : "");
    } else {
        SAY_TRY(finding, "Give each a CPU of its own, on more hosts or a larger one.");
    }
}

/* A pipe most often leads to a child too. */
static double waits_for_children_ns(const struct analysis *analysis)
{
    const struct blocked_sites *sites = &analysis->samples.blocked;
    double ns = 0;
    for (size_t index = 0; index < sites->count; index++) {
        const char *reason = sites->items[index]->reason;
        if (name_order(reason, "child") == 0 || name_order(reason, "pipe") == 0)
            ns += (double)sites->items[index]->time_ns;
    }
    return ns;
}

void explain_busy_host(const struct loss *loss, struct finding *finding)
{
    const struct shared_cpus *cpus = say_host(loss, finding);
    SAY(finding, "the job's %s lack%s a core at times, %s.", phrase_threads(cpus).text,
        cpus->threads < 2 ? "s" : "",
        cpus->count > 0 && cpus->threads > cpus->count ? "for longer than their own number explains"
                                                       : "though the job alone would have enough");
    if (waits_for_children_ns(loss->diagnosis->analysis) >= cpus->no_core_ns / 2) {
        SAY_TITLE(finding, "Other processes, most likely the job's own children, take its cores");
        SAY_WHERE(finding, "The job also waits for a child or a pipe: see the blocked time.");
        SAY_TRY(finding, "Leave a core free for the programs that it starts, or do without them.");
        return;
    }
    SAY_TRY(finding, "Run on a host with no other jobs (sbatch --exclusive) and no CPU quota%s.",
            cpus->are_unbound ? ", and bind each thread to a core" : "");
}
