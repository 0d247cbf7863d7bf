/* Explains a delay: the waiting in MPI that has one cause. */
#include "report/findings/activity.h"
#include "report/findings/delays.h"
#include "report/findings/late_code.h"
#include "report/findings/own_waits.h"
#include "report/findings/sleep_words.h"

enum { NAMED_RANGES = 3 };

/* "Rank 3", "Ranks 0-2, 5" or "1,023 ranks" */
static struct phrase phrase_ranks(const struct loads *loads, const bool *is_chosen, double count)
{
    char list[128] = "";
    size_t ranges = 0;
    for (size_t first = 0, last = 0; first < loads->count; first = ++last) {
        if (!is_chosen[first])
            continue;
        int64_t rank = loads->items[first].row->rank;
        while (last + 1 < loads->count && is_chosen[last + 1] &&
               loads->items[last + 1].row->rank == loads->items[last].row->rank + 1)
            last++;
        if (++ranges > NAMED_RANGES || rank == OTHER_RANKS)
            return phrase_count_of(figure_of(count), "rank");
        text_append(list, sizeof list, "%s%s", ranges > 1 ? ", " : "", phrase_number(rank).text);
        if (last > first)
            text_append(list, sizeof list, "-%s", phrase_number(loads->items[last].row->rank).text);
    }
    return phrase_format("Rank%s %s", count > 1 ? "s" : "", list);
}

static struct phrase phrase_waiters(const struct diagnosis *diagnosis,
                                    const struct lateness *lateness)
{
    return phrase_ranks(diagnosis->loads, lateness->waiters, lateness->waiter_count);
}

static struct phrase phrase_load(const struct load *load)
{
    if (load_rank(load) == UNKNOWN)
        return phrase_text("An unlisted rank");
    return phrase_format("Rank %s", phrase_number(load_rank(load)).text);
}

static struct phrase in_mid_sentence(struct phrase phrase)
{
    if (phrase.text[0] >= 'A' && phrase.text[0] <= 'Z')
        phrase.text[0] += 'a' - 'A';
    return phrase;
}

struct story {
    const struct diagnosis *diagnosis;
    const struct delay *delay;
    const struct lateness *lateness;
    struct phrase culprit;
    double by_sharing_ns, by_removing_ns; /* the gains */
};

/* On a host with too few CPUs, work that is shared out still has to take turns on them. */
static double spare_cpu_ns(const struct diagnosis *diagnosis)
{
    const struct job_summary *job = &diagnosis->analysis->job;
    double cpus = (double)diagnosis->loads->items->row->host_cpus;
    if (job->hosts != 1 || cpus < 1 || (double)job->present_ranks <= cpus ||
        !state_is_in(THREAD_CPU_WAIT, job->measured_states))
        return INFINITY;
    return fmax((double)job->wall_ns - (double)job->time.state_ns[THREAD_USEFUL] / cpus, 0);
}

/* Sharing the work out brings every rank to the mean. Removing it ends the waiters' wait, but
 * cannot make the job shorter than its typical rank is busy for. */
static struct story story_of(const struct loss *loss)
{
    const struct diagnosis *diagnosis = loss->diagnosis;
    const struct job_summary *job = &diagnosis->analysis->job;
    const struct delay *delay = loss->largest->subject;
    struct story story = {diagnosis, delay, .lateness = &delay->lateness};
    /* Less is charged where I/O or placement has a part. */
    double share = 0, ranks = (double)job->present_ranks;
    for (const struct charge *charge = loss->charges; charge < loss->charges + loss->count;
         charge++)
        share += charge->subject == delay ? charge->saving_ns / fmax(delay->waited_ns, 1) : 0;
    story.by_sharing_ns = share * delay->waited_ns / ranks;
    story.by_removing_ns =
        fmax(story.by_sharing_ns, share * fmin(story.lateness->wait_ns,
                                               (double)job->wall_ns - diagnosis->typical_busy_ns));
    story.by_sharing_ns = fmin(story.by_sharing_ns, spare_cpu_ns(diagnosis));
    if (story.lateness->culprit)
        story.culprit = phrase_load(story.lateness->culprit);
    return story;
}

static void say_chain(const struct diagnosis *diagnosis, const struct lateness *lateness,
                      struct finding *finding)
{
    wide_int between = 0;
    for (const struct load *load = facts_of(diagnosis, lateness->awaited)->next;
         load != lateness->culprit; load = facts_of(diagnosis, load)->next)
        between++;
    SAY(finding, " for %s, which waits", in_mid_sentence(phrase_load(lateness->awaited)).text);
    if (between)
        SAY(finding, " through %s", phrase_count_of(between, "more rank").text);
    SAY(finding, " for %s", in_mid_sentence(phrase_load(lateness->culprit)).text);
}

static void say_symptom(const struct diagnosis *diagnosis, const struct symptom *symptom,
                        struct finding *finding)
{
    const struct lateness *lateness = &symptom->lateness;
    const struct waits *site = &symptom->site;
    bool are_many = lateness->waiter_count > 1;
    if (!site->count && diagnosis->analysis->stretch.run) {
        SAY_COST(finding, "%s %s for %s less of this stretch.",
                 phrase_waiters(diagnosis, lateness).text, are_many ? "each run" : "runs",
                 phrase_span(lateness->wait_ns).text);
        return;
    }
    if (!site->count) {
        SAY_COST(finding, "%s %s MPI_Finalize %s earlier%s.",
                 phrase_waiters(diagnosis, lateness).text, are_many ? "reach" : "reaches",
                 phrase_span(lateness->wait_ns).text, are_many ? " on average" : "");
        return;
    }
    if (!lateness->culprit || lateness->share < 0.75) {
        SAY_COST(finding, "The ranks together wait %s in %s.", phrase_span(symptom->waited_ns).text,
                 phrase_own_site(site->items->site, false).text);
        return;
    }
    bool spins = false, is_chain = lateness->awaited != lateness->culprit;
    for (size_t index = 0; !own_site_of(site->items->site)->route.entry && index < site->count;
         index++)
        spins |= strcmp(site->items[index].row->manner, "spun") == 0;
    SAY_COST(finding, "%s %s %s%s in %s", phrase_waiters(diagnosis, lateness).text,
             are_many ? "each wait" : "waits", phrase_span(lateness->wait_ns).text,
             spins ? ", polling," : "", phrase_own_site(site->items->site, is_chain).text);
    if (is_chain)
        say_chain(diagnosis, lateness, finding);
    SAY(finding, ".");
}

static void say_cost(const struct story *story, struct finding *finding)
{
    const struct delay *delay = story->delay;
    say_symptom(story->diagnosis, delay->symptoms[0], finding);
    double all_ns = 0, rest_ns = 0;
    for (size_t index = 0; index < delay->count; index++)
        all_ns += delay->symptoms[index]->waited_ns;
    size_t said = 1;
    if (delay->count > 1 && delay->symptoms[1]->waited_ns >= all_ns / 4)
        say_symptom(story->diagnosis, delay->symptoms[said++], finding);
    for (size_t index = said; index < delay->count; index++)
        rest_ns += delay->symptoms[index]->waited_ns;
    if (rest_ns >= all_ns / 10)
        SAY_COST(finding, "Waits at %s add %s, summed over ranks.",
                 phrase_count_of((int64_t)(delay->count - said), "more place").text,
                 phrase_span(rest_ns).text);
}

/* "Rank 0 sleeps while the others wait" */
static void say_title(const struct story *story, const char *deed, struct finding *finding)
{
    const struct lateness *lateness = story->lateness;
    if (lateness->waiter_count > 1)
        SAY_TITLE(finding, "%s %s while others wait", story->culprit.text, deed);
    else
        SAY_TITLE(finding, "%s %s while %s waits", story->culprit.text, deed,
                  in_mid_sentence(phrase_waiters(story->diagnosis, lateness)).text);
}

/* For each load, in the function and all that it calls. Zeros if there is none. */
static double *time_in(const struct diagnosis *diagnosis, const struct code_function *function)
{
    const struct samples *samples = &diagnosis->analysis->samples.samples;
    double *ns = arena_array(diagnosis->arena, diagnosis->loads->count, sizeof *ns);
    for (size_t index = 0; ns && function && index < samples->count; index++) {
        const struct sample *sample = &samples->items[index];
        const struct load *load = loads_find(diagnosis->loads, sample->row->rank);
        const struct call_path *path = sample->state == SAMPLE_USEFUL ? sample->path : NULL;
        while (path && path->line->function != function)
            path = path->caller;
        if (path && load)
            ns[load - diagnosis->loads->items] += (double)sample->row->time_ns / load->ranks;
    }
    return ns;
}

/* Cores differ in speed by about that much, as their caches and their siblings are shared. */
static bool is_within_cores_speed(double excess_ns, double others_ns)
{
    return excess_ns < others_ns / 3;
}

static bool may_be_slower_core(const struct late_code *code)
{
    return code->line && is_within_cores_speed(code->function_ns, code->others_ns);
}

/* Names every rank that is nearly as busy as the culprit, and with the same work. */
static void say_title_of_work(const struct story *story, const struct late_code *code,
                              struct finding *finding)
{
    const struct loads *loads = story->diagnosis->loads;
    const struct lateness *lateness = story->lateness;
    bool *is_busy = arena_array(story->diagnosis->arena, loads->count, sizeof *is_busy);
    const double *in_cause_ns = time_in(story->diagnosis, code->line ? code->line->function : NULL);
    double count = 0, least_ns = load_busy_ns(lateness->culprit) - lateness->excess_ns / 4;
    for (size_t index = 0; is_busy && in_cause_ns && index < loads->count; index++) {
        is_busy[index] = load_busy_ns(&loads->items[index]) >= least_ns &&
                         in_cause_ns[index] >= in_cause_ns[lateness->culprit - loads->items] / 2;
        count += is_busy[index] ? loads->items[index].ranks : 0;
    }
    struct phrase others = story->diagnosis->analysis->job.present_ranks > 2
                               ? phrase_text("the others")
                               : in_mid_sentence(phrase_waiters(story->diagnosis, lateness));
    static const char *const deeds[2][2] = {{"has more work", "have more work"},
                                            {"computes for longer", "compute for longer"}};
    SAY_TITLE(finding, "%s %s than %s",
              count > 1 ? phrase_ranks(loads, is_busy, count).text : story->culprit.text,
              deeds[may_be_slower_core(code)][count > 1], others.text);
}

/* Each side waits while the other works, as in a pipeline with one item in it. */
static bool work_in_turn(const struct story *story)
{
    double echo_ns = 0;
    for (size_t index = 0; index < story->delay->count; index++)
        echo_ns +=
            story->delay->symptoms[index]->is_echo ? story->delay->symptoms[index]->cost_ns : 0;
    return echo_ns >= story->delay->cost_ns / 3 && !culprit_is_busier(story->lateness);
}

#define IN_TURN_TITLE "The ranks work one after another, not side by side"

static void advise(struct finding *finding, double gain_ns, const char *advice)
{
    finding->gain_ns = figure_of(gain_ns);
    SAY_TRY(finding, "%s", advice);
}

/* For a rank that is late here and has no more work in all, so that it has none to hand over. A
 * library's messages are not the user's to move. */
static void advise_on_order(const struct story *story, struct finding *finding)
{
    const struct symptom *first = story->delay->symptoms[0];
    if (first->kind == COLLECTIVE_IMBALANCE || first->kind == RANK_IMBALANCE || finding->entry ||
        first->lateness.share < 0.75) {
        advise(finding, story->by_sharing_ns,
               "Even out the work that comes before that call, in each step.");
        return;
    }
    finding->gain_is_limit = true;
    advise(finding, story->by_removing_ns,
           first->kind == LATE_SENDER
               ? "Send sooner, or move work that needs no message ahead of the wait."
               : "Receive sooner, or move other work ahead of the wait for the send.");
}

static void advise_on_work(const struct story *story, const struct late_code *code,
                           struct finding *finding)
{
    if (!culprit_is_busier(story->lateness)) {
        if (work_in_turn(story))
            SAY_TITLE(finding, IN_TURN_TITLE);
        else
            say_title(story, "computes", finding);
        advise_on_order(story, finding);
        return;
    }
    if (cause_is(finding, THREAD_USEFUL)) {
        say_title_of_work(story, code, finding);
    } else {
        say_title(story, "is busy", finding);
        SAY_NOTE(finding, "The profile does not show that it computes meanwhile.");
    }
    advise(finding, story->by_sharing_ns, "Share that work evenly among the ranks.");
}

static double transfer_ns(const struct load *load)
{
    return load->mpi_ns / load->callers - load->wait_ns;
}

/* The MPI site at which the culprit spends most, without waiting, beyond what the waiters do. */
static const struct call_summary *busiest_site(const struct diagnosis *diagnosis,
                                               const struct lateness *lateness, double *excess_ns)
{
    const struct call_summaries *sites = &diagnosis->analysis->sites;
    const struct call_summary *busiest = NULL;
    if (!culprit_is_busier(lateness))
        return NULL;
    /* The others may spend as long at the other end of the same transfers. */
    double in_mpi_ns = transfer_ns(lateness->culprit);
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        if (lateness->waiters[index])
            in_mpi_ns -= transfer_ns(load) * load->ranks / lateness->waiter_count;
    }
    for (const struct call_summary *site = sites->items; site < sites->items + sites->count_in_run;
         site++) {
        double ranks = fmax((double)diagnosis->analysis->job.present_ranks, 2);
        double ns = (double)(site->time.max - spread_mean(&site->time)) * ranks / (ranks - 1);
        /* Calls too hot to be all timed come from a loop, which takes as long again. */
        ns *= site->estimated ? 2 : 1;
        if ((site->estimated || ns <= 2 * in_mpi_ns) &&
            site->time.max_rank == lateness->culprit->row->rank && ns > *excess_ns &&
            site->wait_ns < site->sum.time_ns / 2) {
            busiest = site;
            *excess_ns = ns;
        }
    }
    return busiest;
}

static double no_core_ns(const struct diagnosis *diagnosis, const struct load *load)
{
    const struct rank_facts *facts = facts_of(diagnosis, load);
    return facts->own_ns[THREAD_CPU_WAIT] +
           (facts->busiest
                ? thread_mean_ns(facts->busiest, facts->busiest->time.no_core_ns, ALL_STATES)
                : 0);
}

static void explain_turns(const struct story *story, double least_ns, struct finding *finding)
{
    const struct diagnosis *diagnosis = story->diagnosis;
    const struct lateness *lateness = story->lateness;
    finding->may_be_cores_speed = true;
    SAY_TITLE(finding, work_in_turn(story) ? IN_TURN_TITLE : "The ranks take turns to be late");
    SAY_WHERE(finding,
              "%s is late here, but over the whole run it has no more to do than the others.",
              story->culprit.text);
    double starved_ns = no_core_ns(diagnosis, lateness->culprit);
    if (starved_ns >= lateness->wait_ns / 2) {
        finding->cause_activity = activity_name(THREAD_CPU_WAIT);
        SAY_WHERE(finding, "It has no core for %s, which may be why.",
                  phrase_span(starved_ns).text);
        advise(finding, story->by_sharing_ns, CORE_ADVICE);
        return;
    }
    struct activity activity = activity_of_culprit(diagnosis, lateness);
    finding->cause_activity = activity_name(activity.state);
    struct late_code code = late_code_of_culprit(diagnosis, lateness, false);
    if (activity.state == THREAD_BLOCKED) {
        SAY_WHERE(finding, "It is mostly asleep.");
    } else if (code.line && code.function_ns >= least_ns) {
        SAY_WHERE(finding, "It spends most in ");
        say_late_code(&code, finding);
        SAY(finding, ".");
    }
    advise_on_order(story, finding);
    if (facts_of(diagnosis, lateness->culprit)->threads_per_cpu > 1)
        SAY_NOTE(finding, "Its host has more threads than CPUs, which may be why.");
    else
        SAY_NOTE(
            finding,
            "To see who is late when, report on a part with --from and --to, or run with --trace.");
}

static void explain_activity(const struct story *story, const struct activity *activity,
                             struct finding *finding)
{
    static const struct sleep_words of_state[TIME_STATE_COUNT] = {
        [THREAD_OFFLOAD] = {.late_deed = "waits for a device",
                            .advice = "Share the device's work evenly among the ranks."},
        [THREAD_CPU_WAIT] = {.late_deed = "has no core", .advice = CORE_ADVICE},
        [THREAD_UNKNOWN] = {.late_deed = "is off the CPU",
                            .advice = "Look there for sleep, I/O or a lack of cores."},
    };
    SAY_WHERE(finding, "%s ", story->culprit.text);
    const struct blocked_site *site = say_activity(story->diagnosis, activity, finding);
    SAY(finding, ".");
    const struct sleep_words *words =
        activity->state == THREAD_BLOCKED ? sleep_words_for(site) : &of_state[activity->state];
    say_title(story, words->late_deed, finding);
    advise(finding,
           activity->state == THREAD_OFFLOAD ? story->by_sharing_ns : story->by_removing_ns,
           words->advice);
}

static void explain_code(const struct story *story, const struct late_code *code,
                         struct finding *finding)
{
    bool are_many = story->lateness->waiter_count > 1;
    struct phrase waiters = phrase_waiters(story->diagnosis, story->lateness);
    SAY_WHERE(finding, "%s spends %s in ", story->culprit.text,
              phrase_span(code->function_ns + code->others_ns).text);
    say_late_code(code, finding);
    SAY(finding, "; %s spend%s %s there%s.", in_mid_sentence(waiters).text, are_many ? "" : "s",
        code->others_ns > 0 ? phrase_span(code->others_ns).text : "no time",
        are_many && code->others_ns > 0 ? " each" : "");
    finding->may_be_cores_speed = may_be_slower_core(code) || is_named_by_chance(code);
    if (may_be_slower_core(code) && !work_in_turn(story))
        SAY_NOTE(finding, "The difference is small, and a slower core would look the same.");
    if (code->second)
        SAY_WHERE(finding, "It also has more work in %s.", phrase_code_line(code->second).text);
    advise_on_work(story, code, finding);
}

static void explain_call(const struct story *story, const struct call_summary *site,
                         struct finding *finding)
{
    const struct diagnosis *diagnosis = story->diagnosis;
    struct route route = route_to_site(&diagnosis->analysis->routes, SITE_MPI, site->key,
                                       story->lateness->culprit->row->rank, diagnosis->arena);
    cause_is_at(finding, &route);
    finding->cause_activity = activity_name(THREAD_MPI);
    say_title(story, phrase_format("is busy in %s", site->key->name).text, finding);
    SAY_WHERE(finding, "%s spends %s in %s.", story->culprit.text, phrase_time(site->time.max).text,
              phrase_site_by_route(site->key->name, &route, false).text);
    advise(finding, story->by_sharing_ns, "Share the work of those calls evenly among the ranks.");
}

static void explain_culprit(const struct story *story, struct finding *finding)
{
    const struct diagnosis *diagnosis = story->diagnosis;
    const struct lateness *lateness = story->lateness;
    struct late_code code = late_code_of_culprit(diagnosis, lateness, true);
    double least_ns = least_cpu_ns_for(diagnosis, lateness->culprit, lateness->wait_ns);
    /* A site's time is wall time, so a lack of CPUs does not excuse a small one. */
    double in_mpi_ns = fmax(code.function_ns, fmax(lateness->wait_ns, lateness->excess_ns) / 4);
    const struct call_summary *site = busiest_site(diagnosis, lateness, &in_mpi_ns);
    struct activity activity = activity_of_culprit(diagnosis, lateness);
    finding->cause_activity = ACTIVITY_COMPUTE;
    if ((culprit_is_busier(lateness) || culprit_sleeps_alone(diagnosis, lateness)) &&
        activity_explains(&activity, lateness->wait_ns) &&
        !(site && in_mpi_ns > activity.excess_ns[activity.state])) {
        explain_activity(story, &activity, finding);
    } else if (code.line && code.function_ns >= least_ns &&
               !(site && in_mpi_ns > 2 * code.function_ns)) {
        explain_code(story, &code, finding);
    } else if (site) {
        explain_call(story, site, finding);
    } else if (!culprit_is_busier(lateness)) {
        explain_turns(story, least_ns, finding);
    } else {
        SAY_WHERE(finding, "%s is busy for %s longer", story->culprit.text,
                  phrase_span(lateness->excess_ns).text);
        if (diagnosis->analysis->samples.measured && code.line &&
            code.sampled_ns >=
                least_cpu_ns_for(diagnosis, lateness->culprit, lateness->excess_ns)) {
            SAY(finding, ", in many functions, most of all in ");
            say_late_code(&code, finding);
            SAY(finding, ".");
        } else {
            say_why_unsampled(diagnosis, activity.thread, lateness->excess_ns, finding);
            say_code_on_cpu(&code, lateness->excess_ns, finding);
        }
        finding->may_be_cores_speed =
            diagnosis->analysis->samples.measured &&
            is_within_cores_speed(lateness->excess_ns,
                                  load_busy_ns(lateness->culprit) - lateness->excess_ns);
        advise_on_work(story, &code, finding);
    }
}

void explain_delay(const struct loss *loss, struct finding *finding)
{
    struct story story = story_of(loss);
    const struct load *culprit = story.lateness->culprit;
    finding->cause_rank = culprit ? load_rank(culprit) : UNKNOWN;
    cause_is_at(finding, &(struct route){.line = UNKNOWN_PLACE});
    say_cost(&story, finding);
    if (!culprit) {
        finding->cause_activity = activity_name(THREAD_UNKNOWN);
        SAY_TITLE(finding, "Ranks wait in MPI, for no one rank");
        advise(finding, story.by_sharing_ns, "Find who is late with mpiprof run --trace.");
        finding->gain_is_limit = true;
        return;
    }
    const struct thread_summary *late = facts_of(loss->diagnosis, culprit)->busiest;
    /* Which of several threads was late for another rank is not known. */
    if (late && finding->cause_rank != UNKNOWN && culprit->threads <= 1)
        finding->cause_thread = late->row->thread;
    explain_culprit(&story, finding);
    if (loss->largest->kind == RANK_IMBALANCE)
        place_at_cause(finding);
}
