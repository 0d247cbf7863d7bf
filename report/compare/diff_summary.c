#include "report/compare/diff_summary.h"

#include "common/base/text.h"
#include "report/base/figures.h"

#include <math.h>

#define ADD(text, ...) text_append(text, sizeof(text), __VA_ARGS__)

/* Below this, one run of each does not show that the program has changed. */
enum { SURE_PERCENT = 10, MOST_STATES = 3 };

const struct shown_factor shown_factors[SHOWN_FACTORS] = {
    {EFFICIENCY_PARALLEL, "Parallel efficiency", NULL},
    {EFFICIENCY_MPI_LOAD_BALANCE, "  MPI balance", "MPI balance"},
    {EFFICIENCY_MPI_COMMUNICATION, "  Communication", "communication"},
    {EFFICIENCY_OPENMP, "  OpenMP", "OpenMP"},
    {EFFICIENCY_ACTIVITY, "  Activity", "activity"},
};

static bool is_whole_run(const struct run *run)
{
    const struct job_summary *job = &run->analysis->job;
    return job->run_ns - job->wall_ns <= job->wall_ns / 100;
}

/* "1.20 s less (-34.3%)" */
static struct phrase phrase_change(wide_int from_ns, wide_int to_ns)
{
    struct phrase by = {""};
    if (from_ns > 0 && to_ns / 10 >= from_ns)
        by = phrase_format(" (x%.0f)", (double)to_ns / (double)from_ns);
    else if (from_ns > 0)
        by = phrase_format(" (%+.1f%%)", 100 * (double)(to_ns - from_ns) / (double)from_ns);
    return phrase_format("%s %s%s", phrase_time(figure_size(to_ns - from_ns)).text,
                         to_ns < from_ns ? "less" : "more", by.text);
}

/* The stage outside the run, if its change is one that a user would notice beside the run's. */
static void say_stage(struct diff_summary *summary, const struct diff *diff)
{
    const struct run *a = &diff->before, *b = &diff->after;
    if (a->command_ns == UNKNOWN || b->command_ns == UNKNOWN)
        return;
    const char *label = NULL;
    wide_int from_ns = 0, to_ns = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const struct stage_time *later = &b->analysis->command.stages[stage];
        wide_int before_ns = per_run(a->analysis, a->analysis->command.stages[stage].time_ns);
        wide_int after_ns = per_run(b->analysis, later->time_ns);
        if (stage != STAGE_RUN && before_ns != UNKNOWN && after_ns != UNKNOWN &&
            figure_size(after_ns - before_ns) > figure_size(to_ns - from_ns)) {
            label = later->label;
            from_ns = before_ns;
            to_ns = after_ns;
        }
    }
    if (figure_size(to_ns - from_ns) < figure_max(a->command_ns / 100 * SURE_PERCENT, NS_PER_S / 2))
        return;
    ADD(summary->time, "B's whole command takes %s against A's %s, and \"%s\" went from %s to %s. ",
        phrase_time(b->command_ns).text, phrase_time(a->command_ns).text, label,
        phrase_time(from_ns).text, phrase_time(to_ns).text);
}

static void say_time(struct diff_summary *summary, const struct diff *diff)
{
    const struct run *a = &diff->before, *b = &diff->after;
    struct phrase from = phrase_time(a->wall_ns), to = phrase_time(b->wall_ns);
    if (!run_has_ended(a) || !run_has_ended(b)) {
        ADD(summary->time, "%s, so the times do not show which is faster.",
            run_has_ended(a)   ? "B is not of a whole job"
            : run_has_ended(b) ? "A is not of a whole job"
                               : "Neither is of a whole job");
        return;
    }
    say_stage(summary, diff);
    const char *subject = is_whole_run(a) && is_whole_run(b) ? "B's run" : "B's profiled part";
    if (diff->within_noise)
        ADD(summary->time, "%s takes about as long as A's: %s against %s.", subject, to.text,
            from.text);
    else
        ADD(summary->time, "%s is %s: %s against A's %s, which is %s.", subject,
            b->wall_ns < a->wall_ns ? "faster" : "slower", to.text, from.text,
            phrase_change(a->wall_ns, b->wall_ns).text);
    if (!diff->within_noise &&
        figure_size(b->wall_ns - a->wall_ns) < a->wall_ns / 100 * SURE_PERCENT &&
        (job_runs(a->analysis->job.row) == 1 || job_runs(b->analysis->job.row) == 1))
        ADD(summary->time, " Two runs of one program can differ by that much.");
}

static const struct state_words {
    const char *words, *cost_kind;
} state_words[MEAN_THREAD_PARTS] = {
    [THREAD_USEFUL] = {"in useful work", "function"},
    [THREAD_MPI] = {"in MPI", "mpi_site"},
    [THREAD_OPENMP_WAIT] = {"waiting in OpenMP", "openmp_wait"},
    [THREAD_OPENMP_OVERHEAD] = {"in OpenMP overhead", NULL},
    [THREAD_IO] = {"in file I/O", "io_site"},
    [THREAD_OFFLOAD] = {"waiting for a device", NULL},
    [THREAD_BLOCKED] = {"asleep", NULL},
    [THREAD_CPU_WAIT] = {"waiting for a core", NULL},
    [THREAD_UNKNOWN] = {"off the CPU for no known reason", NULL},
    [THREAD_IDLE] = {"idle outside OpenMP regions", NULL},
    [NOT_RUNNING] = {"finished while others go on", NULL},
};

static double for_each_thread(const struct run *run, const struct cost *cost)
{
    return cost ? (double)cost->amount / fmax((double)run->threads, 1) : 0;
}

/* The function or site that has over half of a state's change, and alone has that much. */
static const struct cost *place_of_change(const struct diff *diff, int state, double change_ns)
{
    const struct cost *found = NULL;
    for (size_t index = 0; index < diff->change_count; index++) {
        const struct change *change = &diff->changes[index];
        const struct cost *cost = change_latest(change);
        double ns = for_each_thread(&diff->after, change->after) -
                    for_each_thread(&diff->before, change->before);
        if (name_order(cost->set->kind, state_words[state].cost_kind) != 0 ||
            cost->type != CELL_TIME || ns / change_ns <= 0.5 ||
            (change->within_noise && diff->before.threads == diff->after.threads))
            continue;
        if (found)
            return NULL;
        found = cost;
    }
    return found;
}

static void say_states(struct diff_summary *summary, const struct diff *diff)
{
    const struct run *a = &diff->before, *b = &diff->after;
    double change_ns[MEAN_THREAD_PARTS];
    for (int state = 0; state < MEAN_THREAD_PARTS; state++)
        change_ns[state] = (double)(b->mean_thread_ns[state] - a->mean_thread_ns[state]);
    double least_ns = 0;
    for (int said = 0; said < MOST_STATES; said++) {
        int largest = 0;
        for (int state = 1; state < MEAN_THREAD_PARTS; state++)
            largest = fabs(change_ns[state]) > fabs(change_ns[largest]) ? state : largest;
        double ns = change_ns[largest];
        if (fabs(ns) < least_ns || runs_are_alike_in(a, b, fabs(ns)))
            break;
        ADD(summary->why, "%s %s %s %s", said ? ";" : "The mean thread spends",
            phrase_time(figure_of(fabs(ns))).text, ns < 0 ? "less" : "more",
            state_words[largest].words);
        const struct cost *place = place_of_change(diff, largest, ns);
        if (place)
            ADD(summary->why, ", mostly in %s", phrase_keep_ends(place->label, 80).text);
        least_ns = fmax(least_ns, fabs(ns) / 10);
        change_ns[largest] = 0;
    }
    if (summary->why[0])
        ADD(summary->why, ".");
    else if (!diff->within_noise)
        ADD(summary->why, "The change is spread over several states.");
}

static void say_size(struct diff_summary *summary, const struct diff *diff)
{
    const struct run *a = &diff->before, *b = &diff->after;
    if (a->threads == b->threads)
        return;
    ADD(summary->why, "%sB has %s and A has %s. Summed over them, useful work went from %s to %s.",
        summary->why[0] ? " " : "", phrase_count_of(b->threads, "thread").text,
        phrase_count(a->threads).text, phrase_time(a->time.state_ns[THREAD_USEFUL]).text,
        phrase_time(b->time.state_ns[THREAD_USEFUL]).text);
}

static void say_factors(struct diff_summary *summary, const struct diff *diff, bool rose,
                        const char *lead)
{
    for (const struct shown_factor *shown = shown_factors + 1;
         shown < shown_factors + SHOWN_FACTORS; shown++) {
        double from = diff->before.efficiency.factors[shown->factor];
        double to = diff->after.efficiency.factors[shown->factor];
        if (from < 0 || to < 0 || 100 * (rose ? to - from : from - to) < NOISE_PERCENT)
            continue;
        ADD(summary->efficiency, "%s %s %s from %s to %s", lead, shown->in_sentence,
            rose ? "rose" : "fell", phrase_efficiency(from).text, phrase_efficiency(to).text);
        lead = " and";
    }
}

static void say_efficiency(struct diff_summary *summary, const struct diff *diff)
{
    double from = diff->before.efficiency.factors[EFFICIENCY_PARALLEL];
    double to = diff->after.efficiency.factors[EFFICIENCY_PARALLEL];
    if (from < 0 || to < 0)
        return;
    bool is_alike = 100 * fabs(to - from) < NOISE_PERCENT;
    if (is_alike)
        ADD(summary->efficiency, "Parallel efficiency is about the same: %s against %s",
            phrase_efficiency(to).text, phrase_efficiency(from).text);
    else
        ADD(summary->efficiency, "Parallel efficiency %s from %s to %s",
            to > from ? "rose" : "fell", phrase_efficiency(from).text, phrase_efficiency(to).text);
    say_factors(summary, diff, to > from, is_alike ? ", though" : ", as");
    say_factors(summary, diff, to <= from, ", while");
    ADD(summary->efficiency, ".");
}

struct diff_summary diff_summarize(const struct diff *diff)
{
    struct diff_summary summary = {"", "", ""};
    say_time(&summary, diff);
    if (run_has_ended(&diff->before) && run_has_ended(&diff->after)) {
        say_states(&summary, diff);
        say_size(&summary, diff);
        say_efficiency(&summary, diff);
    }
    return summary;
}
