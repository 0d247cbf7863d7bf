/* Explains late senders, late receivers and imbalance before collectives. */
#include "report/findings/activity.h"
#include "report/findings/late_code.h"
#include "report/findings/own_waits.h"

enum { NAMED_RANGES = 3 };

static bool is_pooled(const struct loss *loss)
{
    bool pooled = false;
    for (size_t index = 0; index < loss->count; index++)
        pooled |= loss->charges[index].subject != NULL;
    return pooled;
}

/* "Rank 3", "Ranks 0-2, 5" or "1,023 ranks" */
static struct phrase phrase_waiters(const struct loads *loads, const struct lateness *lateness)
{
    char list[128] = "";
    size_t ranges = 0;
    for (size_t first = 0, last = 0; first < loads->count; first = ++last) {
        if (!lateness->waiters[first])
            continue;
        int64_t rank = loads->items[first].row->rank;
        while (last + 1 < loads->count && lateness->waiters[last + 1] &&
               loads->items[last + 1].row->rank == loads->items[last].row->rank + 1)
            last++;
        if (++ranges > NAMED_RANGES || rank == OTHER_RANKS)
            return phrase_count_of(figure_of(lateness->waiter_count), "rank");
        text_append(list, sizeof list, "%s%s", ranges > 1 ? ", " : "", phrase_number(rank).text);
        if (last > first)
            text_append(list, sizeof list, "-%s", phrase_number(loads->items[last].row->rank).text);
    }
    return phrase_format("Rank%s %s", lateness->waiter_count > 1 ? "s" : "", list);
}

static struct phrase phrase_load(const struct load *load)
{
    if (load_rank(load) == UNKNOWN)
        return phrase_text("a rank that is not listed");
    return phrase_format("rank %s", phrase_number(load_rank(load)).text);
}

static void say_chain(const struct diagnosis *diagnosis, const struct group_key *site,
                      const struct lateness *lateness, struct finding *finding)
{
    bool has_others = lateness->share < 0.75;
    SAY(finding, " in %s%s for %s", phrase_own_site(site, !has_others).text,
        has_others ? ", above all" : "", phrase_load(lateness->awaited).text);
    if (lateness->awaited == lateness->culprit)
        return;
    wide_int between = 0;
    for (const struct load *load = facts_of(diagnosis, lateness->awaited)->next;
         load != lateness->culprit; load = facts_of(diagnosis, load)->next)
        between++;
    SAY(finding, ", which waits");
    if (between)
        SAY(finding, " through %s", phrase_count_of(between, "more rank").text);
    SAY(finding, " for %s", phrase_load(lateness->culprit).text);
}

struct compared_ranks {
    const struct loads *loads;
    const struct lateness *lateness;
    bool with_waiters;
};

static double weight_of_rank(const struct compared_ranks *ranks, int64_t rank)
{
    const struct lateness *lateness = ranks->lateness;
    const struct load *load = loads_find(ranks->loads, rank);
    if (load == lateness->culprit)
        return 1 / load->ranks;
    bool compared = ranks->with_waiters && lateness->waiters[load - ranks->loads->items];
    return compared ? -1 / lateness->waiter_count : 0;
}

static double weight_of_sample(const struct sample_row *row, const void *context)
{
    return weight_of_rank(context, row->rank);
}

/* The MPI site at which the culprit spends most, without waiting, beyond what the waiters do. */
static const struct call_summary *busiest_site(const struct diagnosis *diagnosis,
                                               const struct lateness *lateness, double *excess_ns)
{
    const struct call_summaries *sites = &diagnosis->analysis->sites;
    const struct call_summary *busiest = NULL;
    for (const struct call_summary *site = sites->items; site < sites->items + sites->count_in_run;
         site++) {
        double ranks = fmax((double)diagnosis->analysis->job.present_ranks, 2);
        double ns = (double)(site->time.max - spread_mean(&site->time)) * ranks / (ranks - 1);
        /* Calls too hot to be all timed come from a loop, which takes as long again. */
        ns *= site->estimated ? 2 : 1;
        if (site->time.max_rank == lateness->culprit->row->rank && ns > *excess_ns &&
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

static void say_turns(const struct diagnosis *diagnosis, const struct lateness *lateness,
                      double least_ns, struct finding *finding)
{
    SAY(finding, ", which is no busier over the whole run: the ranks take turns to be late.");
    double starved_ns = no_core_ns(diagnosis, lateness->culprit);
    if (starved_ns >= lateness->wait_ns / 2) {
        finding->cause_activity = activity_name(THREAD_CPU_WAIT);
        SAY(finding, " It has no core for %s, which may be why.", phrase_span(starved_ns).text);
        return;
    }
    if (facts_of(diagnosis, lateness->culprit)->threads_per_cpu > 1)
        SAY(finding, " Its host has more threads than CPUs, which may be why.");
    struct activity activity = activity_of_culprit(diagnosis, lateness);
    finding->cause_activity = activity_name(activity.state);
    if (activity.state == THREAD_BLOCKED) {
        SAY(finding, " It is mostly asleep.");
        return;
    }
    struct late_code code = late_code_find(
        diagnosis, weight_of_sample, &(struct compared_ranks){diagnosis->loads, lateness, false});
    if (code.line && code.function_ns >= least_ns) {
        SAY(finding, " It spends most in ");
        say_late_code(&code, finding);
        SAY(finding, ".");
    }
}

static void say_extra_work(const struct diagnosis *diagnosis, const struct lateness *lateness,
                           double delay_ns, struct finding *finding)
{
    struct late_code code = late_code_find(
        diagnosis, weight_of_sample, &(struct compared_ranks){diagnosis->loads, lateness, true});
    const char *they = lateness->waiter_count > 1 ? "they do" : "it does";
    double least_ns = least_cpu_ns_for(diagnosis, lateness->culprit, delay_ns);
    /* A site's time is wall time, so a lack of CPUs does not excuse a small one. */
    double in_mpi_ns = fmax(code.function_ns, fmax(lateness->wait_ns, lateness->excess_ns) / 4);
    const struct call_summary *site = busiest_site(diagnosis, lateness, &in_mpi_ns);
    bool sampled = diagnosis->analysis->samples.measured;
    bool on_cpu =
        code.sampled_ns >= least_cpu_ns_for(diagnosis, lateness->culprit, lateness->excess_ns);
    struct activity activity = activity_of_culprit(diagnosis, lateness);
    finding->cause_activity = ACTIVITY_COMPUTE;
    if (culprit_is_busier(lateness) && activity_explains(&activity, delay_ns) &&
        !(site && in_mpi_ns > activity.excess_ns[activity.state])) {
        SAY(finding, ", which ");
        say_activity(diagnosis, &activity, finding);
        SAY(finding, ".");
    } else if (code.line && code.function_ns >= least_ns &&
               !(site && in_mpi_ns > 2 * code.function_ns)) {
        SAY(finding, ", which spends %s more than %s in ", phrase_span(code.function_ns).text,
            they);
        say_late_code(&code, finding);
        SAY(finding, ".");
    } else if (site) {
        struct route route = route_to_site(&diagnosis->analysis->routes, SITE_MPI, site->key,
                                           lateness->culprit->row->rank, diagnosis->arena);
        cause_is_at(finding, &route);
        finding->cause_activity = activity_name(THREAD_MPI);
        SAY(finding, ", which spends %s in %s.", phrase_time(site->time.max).text,
            phrase_site_by_route(site->key->name, &route, false).text);
    } else if (!culprit_is_busier(lateness)) {
        say_turns(diagnosis, lateness, least_ns, finding);
    } else {
        SAY(finding, ", which is busy for %s longer", phrase_span(lateness->excess_ns).text);
        if (sampled && on_cpu && code.line) {
            SAY(finding, ", most of all in ");
            say_late_code(&code, finding);
            SAY(finding, ".");
        } else {
            say_why_unsampled(diagnosis, activity.thread, lateness->excess_ns, finding);
            say_code_on_cpu(&code, lateness->excess_ns, finding);
        }
    }
}

struct gains {
    double by_sharing_ns, by_removing_ns;
    bool in_turns; /* no rank has more work in all, so there is none to hand over */
};

/* Sharing the work out brings every rank to the mean. Removing it ends the waiters' wait, but
 * cannot make the job shorter than its typical rank is busy for. */
static struct gains gains_of(const struct loss *loss, const struct lateness *lateness,
                             const struct waits *site)
{
    const struct job_summary *job = &loss->diagnosis->analysis->job;
    double waited_ns = 0, whole_cost_ns = 0;
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        if (wait_is_between_work(wait))
            continue;
        waited_ns += wait_lost_ns(wait) / wait->load->callers;
        whole_cost_ns += wait_thread_cost_ns(loss->diagnosis, wait) /
                         fmax(1 - facts_of(loss->diagnosis, wait->load)->host_share, 1e-9);
    }
    /* Less is charged where placement has a part, and more where other sites are pooled. */
    double share = loss->cost_ns / fmax(whole_cost_ns, 1);
    share = is_pooled(loss) ? share : fmin(share, 1);
    double sharing_ns = share * waited_ns / (double)job->present_ranks;
    double removing_ns =
        fmin(share * lateness->wait_ns,
             fmin(share, 1) * ((double)job->wall_ns - loss->diagnosis->typical_busy_ns));
    return (struct gains){sharing_ns, fmax(sharing_ns, removing_ns), !culprit_is_busier(lateness)};
}

static struct gains explain_wait(const struct loss *loss, struct finding *finding)
{
    struct waits site = waits_at(&loss->diagnosis->own_waits, &loss->largest->key);
    struct lateness lateness = late_ranks_at(loss->diagnosis, &site);
    finding->cause_rank = lateness.culprit ? load_rank(lateness.culprit) : UNKNOWN;
    cause_is_at(finding, &(struct route){.line = UNKNOWN_PLACE});
    if (!lateness.culprit) {
        finding->cause_activity = activity_name(THREAD_UNKNOWN);
        SAY(finding, "Ranks wait in %s, for no one rank.",
            phrase_own_site(site.items->site, false).text);
        return gains_of(loss, &lateness, &site);
    }
    const struct thread_summary *late = facts_of(loss->diagnosis, lateness.culprit)->busiest;
    /* Which of several threads was late for another rank is not known. */
    if (late && finding->cause_rank != UNKNOWN && lateness.culprit->threads <= 1)
        finding->cause_thread = late->row->thread;
    bool spins = false;
    for (size_t index = 0; !finding->entry && index < site.count; index++)
        spins |= strcmp(site.items[index].row->manner, "spun") == 0;
    SAY(finding, "%s wait%s %s%s", phrase_waiters(loss->diagnosis->loads, &lateness).text,
        lateness.waiter_count > 1 ? "" : "s", phrase_span(lateness.wait_ns).text,
        spins ? ", polling," : "");
    say_chain(loss->diagnosis, site.items->site, &lateness, finding);
    say_extra_work(loss->diagnosis, &lateness,
                   is_pooled(loss) ? fmax(lateness.wait_ns, lateness.excess_ns) : lateness.wait_ns,
                   finding);
    if (is_pooled(loss))
        SAY(finding, " With shorter waits for it at other sites, that costs %s.",
            phrase_span(loss->cost_ns).text);
    return gains_of(loss, &lateness, &site);
}

static void explain_late_partner(const struct loss *loss, struct finding *finding,
                                 const char *remedy)
{
    struct gains gains = explain_wait(loss, finding);
    finding->gain_ns = figure_of(gains.by_removing_ns);
    /* A library's messages are not the user's to move. */
    if (finding->entry)
        remedy = NULL;
    if (cause_is(finding, THREAD_CPU_WAIT))
        SAY(finding, " " CORE_REMEDY);
    else if (cause_is(finding, THREAD_BLOCKED))
        SAY(finding, " Try to shorten that sleep%s%s.", remedy ? ", or to " : "",
            remedy ? remedy : "");
    else
        SAY(finding, " Try to %s%s%s (%s).", remedy ? remedy : "", remedy ? ", or to " : "",
            gains.in_turns ? "even out each step's work" : "share that work out",
            phrase_span(gains.by_sharing_ns).text);
}

void explain_late_sender(const struct loss *loss, struct finding *finding)
{
    explain_late_partner(loss, finding, "send earlier");
}

void explain_late_receiver(const struct loss *loss, struct finding *finding)
{
    explain_late_partner(loss, finding, "receive earlier or wait for the send later");
}

void explain_collective_imbalance(const struct loss *loss, struct finding *finding)
{
    struct gains gains = explain_wait(loss, finding);
    finding->gain_ns = figure_of(gains.by_sharing_ns);
    if (cause_is(finding, THREAD_CPU_WAIT))
        SAY(finding, " " CORE_REMEDY);
    else if (cause_is(finding, THREAD_BLOCKED))
        SAY(finding, " Try to even out the sleep, or to remove it (%s).",
            phrase_span(gains.by_removing_ns).text);
    else if (gains.in_turns)
        SAY(finding, " Try to even out each step's work, or to synchronise less often.");
    else
        SAY(finding, " Try to share that work out, or to remove it (%s).",
            phrase_span(gains.by_removing_ns).text);
}
