#include "report/findings/activity.h"

static void choose_state(const struct diagnosis *diagnosis, struct activity *activity)
{
    double *excess_ns = activity->excess_ns;
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        excess_ns[state] = fmax(excess_ns[state], 0);
        if (state != THREAD_IO && state != THREAD_CPU_WAIT &&
            excess_ns[state] > excess_ns[activity->state])
            activity->state = state;
    }
    /* Where cores are scarce, a thread with more work also waits longer for one. */
    double stretch = fmax(facts_of(diagnosis, activity->load)->stretch, 1);
    if (excess_ns[THREAD_CPU_WAIT] > 4 * stretch * excess_ns[activity->state])
        activity->state = THREAD_CPU_WAIT;
}

static struct activity compare_culprit(const struct diagnosis *diagnosis,
                                       const struct lateness *lateness, bool with_waiters)
{
    const struct rank_facts *culprit = facts_of(diagnosis, lateness->culprit);
    struct activity activity = {lateness->culprit, culprit->busiest, .state = THREAD_USEFUL};
    memcpy(activity.excess_ns, culprit->own_ns, sizeof activity.excess_ns);
    for (size_t index = 0; with_waiters && index < diagnosis->loads->count; index++) {
        double weight = diagnosis->loads->items[index].ranks / lateness->waiter_count;
        for (int state = 0; lateness->waiters[index] && state < TIME_STATE_COUNT; state++)
            activity.excess_ns[state] -= weight * diagnosis->facts[index].own_ns[state];
    }
    choose_state(diagnosis, &activity);
    return activity;
}

bool culprit_sleeps_alone(const struct diagnosis *diagnosis, const struct lateness *lateness)
{
    struct activity activity = compare_culprit(diagnosis, lateness, true);
    return activity.state == THREAD_BLOCKED &&
           activity.excess_ns[THREAD_BLOCKED] >= 0.8 * lateness->wait_ns;
}

struct activity activity_of_culprit(const struct diagnosis *diagnosis,
                                    const struct lateness *lateness)
{
    return compare_culprit(diagnosis, lateness,
                           culprit_is_busier(lateness) ||
                               culprit_sleeps_alone(diagnosis, lateness));
}

struct activity activity_of_thread(const struct diagnosis *diagnosis, const struct load *load,
                                   int64_t thread)
{
    const struct rank_summary *rank = rank_of(diagnosis, load);
    struct activity activity = {load, .state = THREAD_USEFUL};
    FOR_EACH_THREAD (each, rank) {
        bool is_late = each->row->thread == thread;
        double weight = is_late ? 1 : -(double)each->counts / fmax(load->threads - 1, 1);
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            activity.excess_ns[state] +=
                weight * thread_mean_ns(each, each->time.state_ns, STATE_BIT(state) & OWN_STATES);
        if (is_late)
            activity.thread = each;
    }
    choose_state(diagnosis, &activity);
    return activity;
}

static double all_but_cpu_wait_ns(const double ns[TIME_STATE_COUNT])
{
    double sum_ns = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        sum_ns += state == THREAD_CPU_WAIT ? 0 : ns[state];
    return sum_ns;
}

/* A little work around the calls is part of the I/O, and a little I/O is part of the work. */
double activity_io_share(const struct diagnosis *diagnosis, const struct activity *activity,
                         double delay_ns)
{
    const double *own_ns = facts_of(diagnosis, activity->load)->own_ns;
    double all_ns = all_but_cpu_wait_ns(activity->excess_ns),
           io_ns = activity->excess_ns[THREAD_IO];
    double share = io_ns / fmax(fmax(all_ns, delay_ns - activity->excess_ns[THREAD_CPU_WAIT]), 1);
    /* The rank has too little else to explain the rest. */
    if (share >= 0.5 && io_ns >= 0.8 * all_ns)
        return 1;
    /* A rank that is only a little slower, and mostly does I/O, is slower in that too. */
    double own_share = own_ns[THREAD_IO] / fmax(all_but_cpu_wait_ns(own_ns), 1);
    if (own_share >= 0.5 && all_ns < all_but_cpu_wait_ns(own_ns) / 4)
        share = fmax(share, own_share);
    return share >= 0.8 ? 1 : share >= 0.2 ? share : 0;
}

const char *activity_name(enum thread_state state)
{
    return state == THREAD_USEFUL || state == THREAD_OFFLOAD ? ACTIVITY_COMPUTE
                                                             : state_names[state].name;
}

const char *activity_on_cpu(const struct diagnosis *diagnosis)
{
    bool is_measured = state_is_in(THREAD_BLOCKED, diagnosis->analysis->job.measured_states);
    return activity_name(is_measured ? THREAD_USEFUL : THREAD_UNKNOWN);
}

/* The line where the late thread slept longest beyond the job's mean thread. */
static const struct blocked_site *late_sleep(const struct diagnosis *diagnosis,
                                             const struct activity *activity)
{
    const struct analysis *analysis = diagnosis->analysis;
    const struct blocked_sites *sites = &analysis->samples.blocked;
    const struct thread_summary *thread = activity->thread;
    const struct blocked_site *latest = NULL;
    double most_ns = 0;
    for (size_t index = 0; thread && index < sites->count; index++) {
        const struct blocked_site *site = sites->items[index];
        double ns = (double)blocked_site_ns(site, thread->row->rank, thread->row->thread) /
                        (double)thread->weight -
                    (double)site->time_ns / fmax((double)analysis->job.working_threads.sum, 1);
        if (site->line && ns > most_ns) {
            most_ns = ns;
            latest = site;
        }
    }
    return most_ns >= activity->excess_ns[THREAD_BLOCKED] / 8 ? latest : NULL;
}

/* Of the routes to that line, the one where its rank sleeps longest beyond the job's mean. */
static struct route late_route(const struct diagnosis *diagnosis, const struct load *load,
                               const struct blocked_site *site)
{
    const struct analysis *analysis = diagnosis->analysis;
    struct routes own = routes_to_sleep(&analysis->routes, site, load->row->rank, diagnosis->arena);
    struct routes all = routes_to_sleep(&analysis->routes, site, UNKNOWN, diagnosis->arena);
    struct route latest = route_straight_to(code_line_place(site->line));
    double most_ns = -INFINITY;
    for (const struct route *route = own.items; route < own.items + own.count; route++) {
        size_t at = routes_find(&all, route);
        double all_ns = at < all.count ? (double)all.items[at].time_ns : 0;
        double ns =
            (double)route->time_ns / load->ranks - all_ns / (double)analysis->job.present_ranks;
        if (ns > most_ns) {
            most_ns = ns;
            latest = *route;
        }
    }
    return latest;
}

const struct blocked_site *say_activity(const struct diagnosis *diagnosis,
                                        const struct activity *activity, struct finding *finding)
{
    static const char *const doing[TIME_STATE_COUNT] = {
        [THREAD_OFFLOAD] = "waits for a device",
        [THREAD_BLOCKED] = "is asleep",
        [THREAD_CPU_WAIT] = "has no core",
        [THREAD_UNKNOWN] = "is off the CPU",
    };
    double ns = activity->excess_ns[activity->state];
    finding->cause_activity = activity_name(activity->state);
    SAY(finding, "%s for %s longer than the others", doing[activity->state], phrase_span(ns).text);
    if (activity->state == THREAD_UNKNOWN)
        SAY(finding, ", for a reason that the kernel hides");
    if (activity->state != THREAD_BLOCKED)
        return NULL;
    struct rank_facts *facts = facts_of(diagnosis, activity->load);
    if (ns > facts->late_sleep_ns) {
        facts->late_sleep_ns = ns;
        facts->late_sleeper = activity->thread;
    }
    const struct blocked_site *site = late_sleep(diagnosis, activity);
    if (!site)
        return NULL;
    struct route route = late_route(diagnosis, activity->load, site);
    cause_is_at(finding, &route);
    SAY(finding, ", above all in %s", phrase_route_place(&route, false).text);
    return site;
}
