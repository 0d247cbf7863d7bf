/* Sleep outside MPI and OpenMP, where no finding has it as the cause of others' waiting. */
#include "report/findings/costliest_thread.h"
#include "report/findings/sleep_words.h"

static bool is_worker(const struct thread_summary *thread)
{
    return strcmp(thread->row->role, "openmp") == 0;
}

static double awake_ns(const struct thread_summary *thread)
{
    return thread ? thread_mean_ns(thread, thread->time.state_ns,
                                   ALL_STATES & ~STATE_BIT(THREAD_BLOCKED))
                  : 0;
}

static void find_most_awake(const struct diagnosis *diagnosis, const struct load *load)
{
    const struct thread_summary **most = facts_of(diagnosis, load)->most_awake;
    FOR_EACH_THREAD (thread, rank_of(diagnosis, load)) {
        if (is_worker(thread) || awake_ns(thread) <= awake_ns(most[1]))
            continue;
        bool leads = awake_ns(thread) > awake_ns(most[0]);
        most[1] = leads ? most[0] : thread;
        most[0] = leads ? thread : most[0];
    }
}

/* A thread that sleeps while one outside any team works has most likely handed its work over. */
static double lost_sleep_ns(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    const struct rank_facts *facts =
        facts_of(diagnosis, loads_find(diagnosis->loads, thread->row->rank));
    double ns = thread_mean_ns(thread, thread->time.state_ns, STATE_BIT(THREAD_BLOCKED));
    if (!is_worker(thread))
        ns -= awake_ns(facts->most_awake[thread == facts->most_awake[0]]);
    return fmax(ns - (thread == facts->late_sleeper ? facts->late_sleep_ns : 0), 0);
}

void charge_blocked(struct diagnosis *diagnosis)
{
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        find_most_awake(diagnosis, load);
        diagnosis_charge_whole(diagnosis, own_time_charge(diagnosis, BLOCKED, load, lost_sleep_ns));
    }
}

/* The time is the line's, as in its table. */
static void say_line(const struct diagnosis *diagnosis, const struct blocked_site *site,
                     const struct thread_summary *thread, struct finding *finding)
{
    struct routes routes =
        routes_to_sleep(&diagnosis->analysis->routes, site, thread->row->rank, diagnosis->arena);
    struct route route =
        routes.count ? routes.items[0] : route_straight_to(code_line_place(site->line));
    cause_is_at(finding, &route);
    place_at_cause(finding);
    bool is_shared = site->thread_count > 1 || thread->weight > 1;
    SAY_WHERE(finding, "About %s of sleep%s is in %s", phrase_time(site->time_ns).text,
              is_shared ? ", summed over threads," : "",
              route_is_nearly_all(&route) ? phrase_route_place(&route, false).text
                                          : phrase_code_line(site->line).text);
    if (!route_is_nearly_all(&route))
        SAY(finding, ", above all in %s", phrase_route_place(&route, false).text);
    SAY(finding, ".");
}

/* Advice on one reason for sleep does nothing for the others. */
static double share_advised(const struct diagnosis *diagnosis, const struct blocked_site *site,
                            const struct thread_summary *thread)
{
    const struct blocked_sites *sites = &diagnosis->analysis->samples.blocked;
    double ns = 0;
    for (size_t index = 0; index < sites->count; index++)
        if (!sites->items[index]->reason ||
            name_order(sites->items[index]->reason, site->reason) == 0)
            ns += (double)blocked_site_ns(sites->items[index], thread->row->rank,
                                          thread->row->thread);
    return fmin(ns / (double)thread->weight / fmax(lost_sleep_ns(diagnosis, thread), 1), 1);
}

void explain_blocked(const struct loss *loss, struct finding *finding)
{
    const struct analysis *analysis = loss->diagnosis->analysis;
    struct costliest_thread who = costliest_thread(loss->diagnosis, lost_sleep_ns, finding);
    const struct thread_summary *thread = who.thread;
    if (!thread)
        return;
    const struct thread_row *row = thread->row;
    const struct blocked_site *site =
        blocked_main_site(&analysis->samples.blocked, row->rank, row->thread);
    wide_int own_ns = thread->time.state_ns[THREAD_BLOCKED] / thread->weight;
    wide_int all_ns = analysis->job.time.state_ns[THREAD_BLOCKED];
    SAY_COST(finding, "%s is asleep for %s", who.name.text, phrase_time(own_ns).text);
    if (!who.is_alone)
        SAY(finding, ", and all threads together for %s", phrase_time(all_ns).text);
    SAY(finding, ".");
    if (site)
        finding->gain_ns =
            figure_of((double)finding->gain_ns * share_advised(loss->diagnosis, site, thread));
    if (site && !site->line) {
        SAY_TITLE(finding, "The job was suspended");
        SAY_WHERE(finding,
                  "For about %s the process was stopped, as by a signal, a debugger or the batch "
                  "system.",
                  phrase_time(blocked_site_ns(site, row->rank, row->thread) / thread->weight).text);
        SAY_TRY(finding, "Let it run without a break.");
        return;
    }
    const struct sleep_words *words = sleep_words_for(site);
    SAY_TITLE(finding, "%s %s", who.subject.text, words->deed);
    if (site)
        say_line(loss->diagnosis, site, thread, finding);
    SAY_TRY(finding, "%s", words->advice);
}
