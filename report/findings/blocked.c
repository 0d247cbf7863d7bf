/* Sleep outside MPI and OpenMP, where no finding has it as the cause of others' waiting. */
#include "report/findings/diagnosis.h"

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

static const char *remedy_for(const char *reason)
{
    static const struct {
        const char *reason, *remedy;
    } remedies[] = {
        {"sleep", "a shorter sleep, or waiting for the event itself"},
        {"lock", "holding the lock for less time, or giving the thread other work meanwhile"},
        {"child", "running that command less often, or without waiting for it"},
        {"pipe", "speeding up what is at the other end, or other work meanwhile"},
        {"page_fault", "using less memory, or reading mapped files ahead"},
        {"file", "doing it less often, or on a faster file system"},
    };
    for (size_t index = 0; index < COUNT_OF(remedies); index++)
        if (name_order(reason, remedies[index].reason) == 0)
            return remedies[index].remedy;
    return "to shorten that wait, or to work during it";
}

static void say_line(const struct diagnosis *diagnosis, const struct blocked_site *site,
                     const struct thread_summary *thread, struct finding *finding)
{
    const struct thread_row *row = thread->row;
    struct routes routes =
        routes_to_sleep(&diagnosis->analysis->routes, site, row->rank, diagnosis->arena);
    struct route route =
        routes.count ? routes.items[0] : route_straight_to(code_line_place(site->line));
    cause_is_at(finding, &route);
    place_at_cause(finding);
    double ns = (double)blocked_site_ns(site, row->rank, row->thread) / (double)thread->weight;
    SAY(finding, ", about %s of it in %s", phrase_span(route.share * ns).text,
        phrase_route_place(&route, false).text);
}

void explain_blocked(const struct loss *loss, struct finding *finding)
{
    const struct analysis *analysis = loss->diagnosis->analysis;
    const struct thread_summary *thread =
        say_costliest_thread(loss->diagnosis, lost_sleep_ns, finding);
    if (!thread)
        return;
    const struct thread_row *row = thread->row;
    wide_int own_ns = thread->time.state_ns[THREAD_BLOCKED] / thread->weight;
    SAY(finding, " is asleep for %s outside MPI and OpenMP", phrase_time(own_ns).text);
    const struct blocked_site *site =
        blocked_main_site(&analysis->samples.blocked, row->rank, row->thread);
    if (site && !site->line) {
        SAY(finding,
            ". For about %s of it the process was stopped, as by a signal, a debugger or a "
            "suspended batch job. Try a run that is not interrupted.",
            phrase_time(blocked_site_ns(site, row->rank, row->thread) / thread->weight).text);
        return;
    }
    if (site) {
        say_line(loss->diagnosis, site, thread, finding);
        if (site->reason && strcmp(site->reason, "sleep") != 0)
            SAY(finding, ", for a %s", blocked_reason_words(site->reason));
    }
    SAY(finding, ".");
    wide_int all_ns = analysis->job.time.state_ns[THREAD_BLOCKED];
    if (own_ns < all_ns / 4 * 3)
        SAY(finding, " All threads together sleep for %s.", phrase_time(all_ns).text);
    SAY(finding, " Try %s.", remedy_for(site ? site->reason : NULL));
}
