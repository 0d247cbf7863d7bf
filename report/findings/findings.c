#include "report/findings/findings.h"

#include "report/analysis/time/stretch.h"
#include "report/findings/cpu_sharing.h"
#include "report/findings/in_stretch.h"
#include "report/findings/joins.h"
#include "report/findings/late_ranks.h"
#include "report/findings/memory_growth.h"
#include "report/findings/unexplained.h"
#include "report/findings/unfinished.h"
#include "report/findings/when.h"

#include <errno.h>
#include <stdlib.h>

/* The condition for each is in the step that charges it. */
static const struct rule {
    const char *kind, *title;
    const char *gain_is; /* "up to" if a fix must remove work, "about" if it only moves it */
    explanation *explain;
    const char *activity; /* of the cause, unless the explanation finds it */
} rules[FINDING_KIND_COUNT] = {
    [LATE_SENDER] = {"late_sender", NULL, "about", .explain = explain_delay},
    [LATE_RECEIVER] = {"late_receiver", NULL, "about", .explain = explain_delay},
    [COLLECTIVE_IMBALANCE] = {"collective_imbalance", NULL, "about", .explain = explain_delay},
    [RANK_IMBALANCE] = {"rank_imbalance", NULL, "about", .explain = explain_delay},
    [TINY_MESSAGES] = {"tiny_messages", "Ranks send many tiny messages", "up to",
                       explain_tiny_messages, "mpi"},
    [LARGE_TRANSFERS] = {"large_transfers", "Ranks spend long moving large messages", "up to",
                         explain_large_transfers, "mpi"},
    [PICKLING] = {"pickling", "Python objects are pickled for messages", "up to", explain_pickling,
                  ACTIVITY_COMPUTE},
    [BUSY_POLLING] = {"busy_polling", "Ranks poll too often", "up to", explain_busy_polling, "mpi"},
    [POLLING_NAPS] = {"blocked", "Ranks sleep between polls, though no rank is late", "up to",
                      explain_polling_naps, "blocked"},
    [TINY_IO] = {"tiny_io", "Tiny I/O", "up to", explain_tiny_io, "io"},
    [SLOW_IO] = {"slow_io", "Slow I/O", "up to", explain_slow_io, "io"},
    [FILE_IO] = {"file_io", "File I/O", "up to", explain_file_io, "io"},
    [BLOCKED] = {"blocked", "Time asleep", "up to", explain_blocked, "blocked"},
    [SERIAL_CODE] = {"serial_code", "One thread computes while the others are idle", "about",
                     .explain = explain_serial_code},
    [OPENMP_IMBALANCE] = {"openmp_imbalance", "Threads have uneven work", "about",
                          .explain = explain_openmp_imbalance},
    [SMALL_REGIONS] = {"small_regions", "A parallel region has too little work", "up to",
                       .explain = explain_small_regions},
    [LOOP_OVERHEAD] = {"loop_overhead", "A loop keeps calling the OpenMP runtime", "up to",
                       explain_loop_overhead, ACTIVITY_COMPUTE},
    [SLOW_WAKEUPS] = {"slow_wakeups", "OpenMP threads sleep at every short wait", "up to",
                      .explain = explain_slow_wakeups},
    [LOCK_CONTENTION] = {"lock_contention", "Threads queue for a lock", "up to",
                         .explain = explain_lock_contention},
    [LIBRARY_LOCK] = {"lock_contention", NULL, "up to", .explain = explain_library_lock},
    [FINE_TASKS] = {"fine_tasks", "Tasks are too small", "about", .explain = explain_fine_tasks},
    [FEW_TASKS] = {"few_tasks", "There are too few tasks for the threads", "about",
                   .explain = explain_few_tasks},
    [IDLE_DURING_MPI] = {"idle_during_mpi", "Threads are idle while one moves data", "up to",
                         explain_idle_during_mpi, "mpi"},
    [SHARED_CORES] = {"shared_cores", "Threads are bound to too few cores", "about",
                      explain_shared_cores, "cpu_wait"},
    [OVERSUBSCRIPTION] = {"oversubscription", "The job has more threads than cores", "about",
                          explain_oversubscription, "cpu_wait"},
    [BUSY_HOST] = {"busy_host", "Other processes take the job's cores", "about", explain_busy_host,
                   "cpu_wait"},
    [SLOW_HOST] = {"slow_host", "One host is slower than the others", "about",
                   .explain = explain_slow_host},
    [NUMA_SPREAD] = {"numa_spread", "A rank's threads span NUMA nodes", NULL,
                     .explain = explain_numa_spread},
    [SLOW_STARTUP] = {"slow_startup", "Slow start-up", "up to", .explain = explain_slow_startup},
    [SLOW_SHUTDOWN] = {"slow_shutdown", "Slow shut-down", "up to",
                       .explain = explain_slow_shutdown},
    [SLOWDOWN] = {"slowdown", "The steps slow down", "up to", .explain = explain_slowdown},
};

/* Calls or constructs that share a line are one place. A program's small regions are one flaw,
 * which may lie in dozens that each cost little. */
static int by_loss(const void *left, const void *right)
{
    const struct charge *a = left, *b = right;
    int order = figure_order(a->kind, b->kind);
    struct source_place a_place = charge_place(a), b_place = charge_place(b);
    return order || a->kind == SMALL_REGIONS ? order : place_order(&a_place, &b_place);
}

static int by_loss_and_cost(const void *left, const void *right)
{
    const struct charge *a = left, *b = right;
    double a_ns = a->cost_ns / a->load->ranks, b_ns = b->cost_ns / b->load->ranks;
    int order = by_loss(a, b);
    if (!order)
        order = (a_ns < b_ns) - (a_ns > b_ns);
    return order ? order : figure_order(a->load->row->rank, b->load->row->rank);
}

/* The job lasts as long as its busiest rank, which may be another one after the fix. */
static double gain_ns(const struct loss *loss)
{
    const struct loads *loads = loss->diagnosis->loads;
    double *saved_ns = arena_array(loss->diagnosis->arena, loads->count, sizeof *saved_ns);
    double before_ns = 0, after_ns = 0;
    for (size_t index = 0; saved_ns && index < loss->count; index++)
        saved_ns[loss->charges[index].load - loads->items] += loss->charges[index].saving_ns;
    for (size_t index = 0; saved_ns && index < loads->count; index++) {
        before_ns = fmax(before_ns, load_busy_ns(&loads->items[index]));
        after_ns = fmax(after_ns, load_busy_ns(&loads->items[index]) - saved_ns[index]);
    }
    return before_ns - after_ns;
}

static struct finding finding_of(const struct loss *loss)
{
    const struct rule *rule = &rules[loss->largest->kind];
    const struct analysis *analysis = loss->diagnosis->analysis;
    bool is_outside_run = rule == &rules[SLOW_STARTUP] || rule == &rules[SLOW_SHUTDOWN];
    bool has_cost = rule->gain_is != NULL;
    struct finding finding = {
        .kind = rule->kind,
        .severity = has_cost ? severity_of(loss->diagnosis, loss->cost_ns) : "note",
        .cost_ns = has_cost ? figure_of(loss->cost_ns) : UNKNOWN,
        .gain_ns = has_cost ? figure_of(gain_ns(loss)) : UNKNOWN,
        .gain_is_limit = has_cost && strcmp(rule->gain_is, "up to") == 0,
        .whole_ns = is_outside_run ? analysis->command.total_ns : analysis->job.wall_ns,
        .open_part = PART_WHERE,
        .cause_rank = load_rank(loss->largest->load),
        .cause_thread = UNKNOWN,
        .cause_activity = rule->activity,
    };
    struct route straight = route_straight_to(loss->largest->key.place);
    cause_is_at(&finding, loss->largest->route ? loss->largest->route : &straight);
    place_at_cause(&finding);
    if (!explain_in_stretch(loss, &finding))
        rule->explain(loss, &finding);
    if (!finding.parts[PART_TITLE][0])
        SAY_TITLE(&finding, "%s", rule->title);
    finding_set_span(loss, &finding);
    finding_limit_to_known(analysis, &finding);
    return finding;
}

static int costliest_first(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = figure_order(b->cost_ns, a->cost_ns);
    return order ? order : memcmp(a->parts, b->parts, sizeof a->parts);
}

static void sort_findings(struct findings *findings)
{
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, costliest_first);
}

/* Most programs have some small regions. They matter if one is costly, or all are very much so. */
static bool small_regions_matter(const struct loss *loss)
{
    struct source_place costliest = charge_place(loss->largest);
    double ns = 0;
    for (size_t index = 0; index < loss->count; index++) {
        struct source_place place = charge_place(&loss->charges[index]);
        ns += place_order(&place, &costliest) == 0 ? loss->charges[index].cost_ns : 0;
    }
    return ns >= loss->diagnosis->least_cost_ns ||
           loss->cost_ns >= 0.15 * (double)loss->diagnosis->analysis->job.time.measured_ns;
}

/* I/O or sleep that no other thread has to wait for is no flaw. */
static bool is_finding(const struct loss *loss, const struct findings *findings)
{
    const struct diagnosis *diagnosis = loss->diagnosis;
    enum finding_kind kind = loss->largest->kind;
    if (loss->cost_ns < diagnosis->least_cost_ns)
        return !rules[kind].gain_is;
    if (kind == SMALL_REGIONS)
        return small_regions_matter(loss);
    return (kind != FILE_IO && kind != BLOCKED) || findings->withheld ||
           gain_ns(loss) >= (double)diagnosis->analysis->job.wall_ns / 100;
}

/* A core can be a third slower than another for a second, so that two ranks lose an eighth. */
static bool may_be_noise(const struct diagnosis *diagnosis, const struct finding *finding)
{
    static const double least_gain_ns = 250e6;
    const struct job_summary *job = &diagnosis->analysis->job;
    if (!finding->may_be_cores_speed || (double)finding->gain_ns >= least_gain_ns)
        return false;
    double share = (double)finding->cost_ns / fmax((double)job->time.measured_ns, 1);
    double span_ns = finding->from_ns == UNKNOWN ? (double)job->wall_ns
                                                 : (double)(finding->to_ns - finding->from_ns);
    return share < 0.1 && share * (double)job->wall_ns < span_ns / 8;
}

/* A loss that no fix would turn into a shorter run is left to the tables. */
static void add_finding(struct diagnosis *diagnosis, const struct loss *loss,
                        struct findings *findings)
{
    struct finding finding = finding_of(loss);
    if ((finding.gain_ns != UNKNOWN && finding.gain_ns < finding.whole_ns / 100) ||
        may_be_noise(diagnosis, &finding))
        return;
    loss_is_explained(diagnosis, loss);
    ARENA_APPEND(diagnosis->arena, findings->items, findings->count, finding);
}

/* The other gains take a core for each thread, and their costs leave out the waits for one. */
static void note_lack_of_cores(struct findings *findings)
{
    if (!findings->count)
        return;
    struct finding *end = findings->items + findings->count, *lack = findings->items;
    while (lack < end && !finding_is(lack, LACK_OF_CORES_KINDS))
        lack++;
    if (lack == end || strcmp(lack->severity, "high") != 0)
        return;
    for (struct finding *each = findings->items; each < end; each++)
        if (finding_is(each, DELAY_KINDS " serial_code openmp_imbalance lock_contention few_tasks"))
            SAY_NOTE(each,
                     "Fix the lack of cores first (finding %td): it causes some of this waiting.",
                     lack - findings->items + 1);
}

/* Explains the charges so far, and forgets them. */
static void explain_losses(struct diagnosis *diagnosis, struct findings *findings)
{
    if (diagnosis->charge_count == 0)
        return;
    qsort(diagnosis->charges, diagnosis->charge_count, sizeof *diagnosis->charges,
          by_loss_and_cost);
    const struct charge *end = diagnosis->charges + diagnosis->charge_count;
    for (const struct charge *next = diagnosis->charges; next < end;) {
        struct loss loss = {diagnosis, next, 0, next, 0};
        for (; next < end && by_loss(loss.charges, next) == 0; next++, loss.count++)
            loss.cost_ns += next->cost_ns;
        if (is_finding(&loss, findings))
            add_finding(diagnosis, &loss, findings);
    }
    diagnosis->charges = NULL;
    diagnosis->charge_count = 0;
}

/* Not if the kernel hid the reason for most of the time off the CPU. */
static bool knows_cpu_waits(const struct job_summary *job)
{
    const wide_int *ns = job->time.state_ns;
    return state_is_in(THREAD_CPU_WAIT, job->measured_states) &&
           ns[THREAD_UNKNOWN] <= states_sum_ns(ns, OFF_CPU_STATES) / 2;
}

static struct findings findings_of(const struct analysis *analysis, struct arena *arena)
{
    const struct job_summary *job = &analysis->job;
    struct findings findings = {0};
    if (job->wall_ns == 0 && job->run_ns > 0) {
        findings.withheld = "Nothing was profiled, as the profile was stopped throughout. Start it "
                            "with mpiprof_start(), MPI_Pcontrol(1) or `mpiprof control start`, or "
                            "give --start-after an earlier time.";
        return findings;
    }
    struct diagnosis diagnosis = {
        .analysis = analysis,
        .loads = &analysis->loads,
        .facts = arena_array(arena, analysis->loads.count, sizeof *diagnosis.facts),
        .is_charged = arena_array(arena, analysis->waits.count, sizeof(bool)),
        .least_cost_ns =
            fmax((double)job->time.measured_ns * LEAST_FINDING_PERCENT / 100, LEAST_FINDING_NS),
        .arena = arena,
    };
    if (arena->out_of_memory)
        return findings;
    diagnosis.typical_busy_ns = median_busy_ns(&diagnosis, NULL);
    diagnosis_find_busiest(&diagnosis);
    diagnosis_find_io_work(&diagnosis);
    late_ranks_trace(&diagnosis);
    unexplained_start(&diagnosis);

    if (job->present_ranks < job->row->ranks)
        findings.withheld = "Without every rank, the causes of waiting in MPI are not looked for.";
    else if (job->windows_differ)
        findings.withheld = "The ranks were profiled for different times, so the causes of waiting "
                            "in MPI are not looked for.";
    else if (analysis->mpi_wait_ns == UNKNOWN)
        findings.withheld = "This profile does not tell waiting in MPI from transfer.";
    else
        findings.withheld = stretch_hides_mpi_waits(analysis);
    if (knows_cpu_waits(job))
        charge_starvation(&diagnosis);
    else
        charge_cpu_sharing(&diagnosis);
    charge_numa_spread(&diagnosis);
    if (!findings.withheld)
        charge_slow_host(&diagnosis);
    const char *hides_openmp = stretch_hides_openmp(analysis);
    if (!hides_openmp)
        charge_openmp(&diagnosis);
    /* A call that never returned would read as transfer. */
    if (job_has_ended(job) || analysis->mpi_wait_ns != UNKNOWN) {
        charge_mpi_overheads(&diagnosis);
        charge_mpi_io(&diagnosis);
    }
    if (!findings.withheld) {
        charge_waits_within_io(&diagnosis);
        charge_mpi_waits(&diagnosis);
    }
    charge_pickling(&diagnosis);
    charge_library_locks(&diagnosis);
    charge_outside_run(&diagnosis);
    charge_file_io(&diagnosis);
    explain_losses(&diagnosis, &findings);
    charge_blocked(&diagnosis);
    explain_losses(&diagnosis, &findings);
    charge_slowdown(&diagnosis, findings.items, findings.count);
    explain_losses(&diagnosis, &findings);
    stretch_drop_unsure(&diagnosis, &findings);
    findings.withheld = findings.withheld ? findings.withheld : hides_openmp;
    sort_findings(&findings);
    findings.count = findings_join(&diagnosis, findings.items, findings.count);
    sort_findings(&findings);
    note_lack_of_cores(&findings);
    findings.unexplained = findings.withheld ? NULL : unexplained_loss(&diagnosis);
    for (size_t index = 0; index < findings.count; index++)
        finding_finish(&findings.items[index], phrase_when(analysis, &findings.items[index]).text);
    return findings;
}

/* Steep growth would end a longer run, which only a great loss of time outweighs. It may be the
 * cause of a slowdown. */
static struct findings findings_of_finished(const struct analysis *analysis, struct arena *arena)
{
    struct findings findings = findings_of(analysis, arena);
    struct finding growth;
    if (!analysis->stretch.run && find_memory_growth(analysis, UNKNOWN, &growth)) {
        finding_finish(&growth, "");
        size_t at = 0;
        while (at < findings.count && strcmp(findings.items[at].severity, "high") == 0 &&
               !finding_is(&findings.items[at], "slowdown"))
            at++;
        findings_insert(&findings, at, &growth, arena);
    }
    return findings;
}

bool findings_add(struct analysis *analysis)
{
    struct findings *findings = arena_array(&analysis->arena, 1, sizeof *findings);
    if (findings)
        *findings = job_has_ended(&analysis->job)
                        ? findings_of_finished(analysis, &analysis->arena)
                        : findings_of_unfinished(analysis, findings_of, &analysis->arena);
    analysis->findings = findings;
    return !analysis->arena.out_of_memory;
}

bool analysis_build_with_findings(struct analysis *analysis, const struct profile *profile)
{
    if (!analysis_build(analysis, profile))
        return false;
    stretch_rate_common_part(analysis);
    if (findings_add(analysis))
        return true;
    analysis_release(analysis);
    errno = ENOMEM;
    return false;
}
