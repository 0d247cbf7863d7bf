/* Explains the losses that openmp_losses.c charges. */
#include "report/findings/activity.h"
#include "report/findings/late_code.h"
#include "report/findings/openmp_teams.h"

/* " of rank 3", in a job of several. */
static struct phrase of_rank(const struct diagnosis *diagnosis, const struct load *load)
{
    if (diagnosis->analysis->job.row->ranks == 1 || load_rank(load) == UNKNOWN)
        return phrase_text("");
    return phrase_format(" of rank %s", phrase_number(load_rank(load)).text);
}

/* "advance (heat.c:69)" */
static struct phrase phrase_construct(const struct loss *loss, bool goes_on)
{
    const struct charge *charge = loss->largest;
    return charge->route ? phrase_route_place(charge->route, goes_on)
                         : phrase_place(&charge->key.place);
}

static void name_code(const struct late_code *code, double least_ns, const char *lead,
                      struct finding *finding)
{
    if (!code->line || code->function_ns < least_ns)
        return;
    finding->cause_activity = ACTIVITY_COMPUTE;
    SAY(finding, "%s ", lead);
    say_late_code(code, finding);
}

static double weight_outside_regions(const struct sample_row *row, const void *context)
{
    const struct load *load = context;
    return row->rank == load->row->rank && row->thread == 0 && !row->region_module;
}

static void explain_narrow_team(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    SAY(finding,
        "Workers are idle for %s while the region in %s runs on %s%s of the %s%s. Try giving it "
        "all of them: see its num_threads and if clauses.",
        phrase_span(loss->cost_ns).text, phrase_construct(loss, true).text,
        team->region->least_threads < team->region->most_threads ? "as few as " : "",
        phrase_count(team->region->least_threads).text,
        phrase_count_of(figure_of(team->load->threads), "thread").text,
        of_rank(loss->diagnosis, team->load).text);
}

void explain_serial_code(const struct loss *loss, struct finding *finding)
{
    const struct charge *largest = loss->largest;
    if (largest->subject && construct_is_region(largest->key.name)) {
        explain_narrow_team(loss, finding);
        return;
    }
    if (largest->subject) {
        SAY(finding, "Threads wait %s while one runs the single construct in %s",
            phrase_span(loss->cost_ns).text, phrase_construct(loss, false).text);
        SAY(finding, ". Try sharing that work among them, or nowait.");
        return;
    }
    finding->cause_thread = 0;
    SAY(finding, "Workers are idle for %s while thread 0%s runs outside parallel regions",
        phrase_span(loss->cost_ns).text, of_rank(loss->diagnosis, largest->load).text);
    struct late_code code = late_code_find(loss->diagnosis, weight_outside_regions, largest->load);
    bool on_cpu =
        code.sampled_ns >= least_cpu_ns_for(loss->diagnosis, largest->load, largest->saving_ns);
    struct activity activity = activity_of_thread(loss->diagnosis, largest->load, 0);
    if (activity_explains(&activity, largest->saving_ns)) {
        SAY(finding, ". It ");
        say_activity(loss->diagnosis, &activity, finding);
        place_at_cause(finding);
        SAY(finding, ". Try shortening that, or giving the workers something to do meanwhile.");
        return;
    }
    if (on_cpu) {
        name_code(&code, 0, ", most of all in", finding);
        SAY(finding, ".");
    } else {
        say_why_unsampled(loss->diagnosis, activity.thread, largest->saving_ns, finding);
        say_code_on_cpu(&code, largest->saving_ns, finding);
    }
    place_at_cause(finding);
    SAY(finding, " Try making that code parallel.");
}

struct last_thread {
    const struct team *team;
    const struct construct_row *row; /* of the thread that waits least */
    double work_ratio;               /* its work there over the mean; 0 if that is unknown */
};

static struct last_thread last_thread_at(const struct diagnosis *diagnosis,
                                         const struct charge *charge)
{
    struct last_thread last = {charge->subject, NULL, 0};
    double work_ns = 0, threads = 0;
    for (size_t index = 0; index < last.team->count; index++) {
        const struct construct_row *row = last.team->rows[index];
        struct source_place place =
            place_of(diagnosis->analysis->profile, row->module, row->offset);
        if (row->kind != charge->key.name || place_order(&place, &charge->key.place) != 0)
            continue;
        work_ns += (double)row->work_ns;
        threads++;
        if (!last.row || row->wait_ns < last.row->wait_ns)
            last.row = row;
    }
    if (last.row && work_ns > 0)
        last.work_ratio = (double)last.row->work_ns * threads / work_ns;
    return last;
}

static double weight_of_team(const struct sample_row *row, const void *context)
{
    return team_has_sample(context, row);
}

static double weight_in_team(const struct sample_row *row, const void *context)
{
    const struct last_thread *last = context;
    if (!team_has_sample(last->team, row))
        return 0;
    return row->thread == last->row->thread ? 1 : -1 / fmax(last->team->threads - 1, 1);
}

static bool team_has(const struct team *team, const char *kind)
{
    for (size_t index = 0; index < team->count; index++)
        if (strcmp(team->rows[index]->kind, kind) == 0)
            return true;
    return false;
}

/* The waiting at the end of a combined construct is its region's. */
static const char *remedy_for_uneven(const struct team *team, const char *kind)
{
    if (strcmp(kind, "sections") == 0 ||
        (construct_is_region(kind) && team_has(team, "sections") && !team_has(team, "loop")))
        return "Try sections of equal length, or tasks.";
    if (strcmp(kind, "barrier") == 0)
        return "Try sharing out the work before it, or schedule(dynamic) if that is a loop.";
    return "Try schedule(dynamic) on its loop, or another division of the work.";
}

/* Samples are of the region itself, so they come before the thread's totals in each state. */
static void say_why_last(const struct loss *loss, const struct last_thread *last,
                         struct finding *finding)
{
    const struct load *load = loss->largest->load;
    double wait_ns = loss->largest->cost_ns;
    struct late_code code = late_code_find(loss->diagnosis, weight_in_team, last);
    double least_ns = least_cpu_ns_for(loss->diagnosis, load, wait_ns);
    struct activity activity = activity_of_thread(loss->diagnosis, load, last->row->thread);
    if (code.function_ns < least_ns && activity_explains(&activity, wait_ns)) {
        SAY(finding, ", which ");
        say_activity(loss->diagnosis, &activity, finding);
        SAY(finding, ".");
        return;
    }
    finding->cause_activity = activity_on_cpu(loss->diagnosis);
    if (last->work_ratio >= 1.05)
        SAY(finding, ", which works %.1f times the mean", last->work_ratio);
    name_code(&code, least_ns, ", above all in", finding);
    SAY(finding, ".");
    if (code.function_ns < least_ns)
        say_code_on_cpu(&code, wait_ns, finding);
}

void explain_openmp_imbalance(const struct loss *loss, struct finding *finding)
{
    const struct charge *largest = loss->largest;
    struct last_thread last = last_thread_at(loss->diagnosis, largest);
    double wait_ns = largest->cost_ns;
    bool take_turns = !last.row || (double)last.row->wait_ns > 0.75 * wait_ns;
    SAY(finding, "Threads wait %s at the %s construct in %s", phrase_span(loss->cost_ns).text,
        largest->key.name, phrase_construct(loss, !take_turns).text);
    if (take_turns) {
        SAY(finding, ", and take turns to be last");
        struct late_code code = late_code_find(loss->diagnosis, weight_of_team, last.team);
        name_code(&code, least_cpu_ns_for(loss->diagnosis, largest->load, wait_ns),
                  ". They spend most in", finding);
        SAY(finding, ".");
    } else {
        finding->cause_thread = last.row->thread;
        SAY(finding, " for thread %s%s", phrase_number(last.row->thread).text,
            of_rank(loss->diagnosis, largest->load).text);
        say_why_last(loss, &last, finding);
    }
    if (facts_of(loss->diagnosis, largest->load)->is_starved && finding->cause_thread == UNKNOWN)
        finding->cause_activity = activity_name(THREAD_CPU_WAIT);
    SAY(finding, " %s",
        cause_is(finding, THREAD_CPU_WAIT) ? CORE_REMEDY
                                           : remedy_for_uneven(last.team, largest->key.name));
}

void explain_small_regions(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    SAY(finding,
        "In the region in %s, a thread works for %s between barriers, and starting and joining "
        "take %s. Try making an outer loop parallel, or an if clause.",
        phrase_construct(loss, false).text,
        phrase_span((double)team->region->work_ns / team->barriers / team->threads).text,
        phrase_span(loss->cost_ns).text);
}

void explain_lock_contention(const struct loss *loss, struct finding *finding)
{
    const struct group_key *key = &loss->largest->key;
    SAY(finding, "Threads lose %s taking turns at the %s construct in %s",
        phrase_span(loss->cost_ns).text, key->name, phrase_construct(loss, false).text);
    FOR_EACH_GROUP (holder, loss->diagnosis->analysis->holders) {
        if (group_key_order(holder->key, key) != 0)
            continue;
        struct source_place held = holder_place(holder);
        if (place_order(&held, &key->place) == 0)
            break;
        if (!finding->entry)
            finding->cause_place = held;
        SAY(finding, ", mostly while it is held in %s", phrase_place(&held).text);
        break;
    }
    SAY(finding, ". Try %s.",
        strcmp(key->name, "ordered") == 0
            ? "less work that must be done in order, or chunks of one, as with schedule(static, 1)"
            : "moving work out of it, a reduction, or a lock for each item");
}

void explain_fine_tasks(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    SAY(finding,
        "Tasks from %s run for %s on average, and threads lose %s making and awaiting them. Try a "
        "cut-off with final or if, or a larger grainsize.",
        phrase_construct(loss, true).text, phrase_span(team->task_run_ns / team->tasks).text,
        phrase_span(loss->cost_ns).text);
}

void explain_few_tasks(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    SAY(finding,
        "Threads have no task to run for %s. Those from %s run for %s on average. Try more and "
        "smaller ones, or fewer dependences.",
        phrase_span(loss->cost_ns).text, phrase_construct(loss, true).text,
        phrase_span(team->task_run_ns / team->tasks).text);
}
