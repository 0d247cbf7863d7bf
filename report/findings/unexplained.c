#include "report/findings/unexplained.h"

#include "report/findings/when.h"

enum { LEAST_PERCENT = 10 };

#define LOST_STATES (ALL_STATES & ~STATE_BIT(THREAD_USEFUL))

static double left_in(const struct diagnosis *diagnosis, state_set states)
{
    double ns = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        ns += state_is_in(state, states) ? diagnosis->unexplained_ns[state] : 0;
    return ns;
}

void unexplained_start(struct diagnosis *diagnosis)
{
    FOR_EACH_THREAD (thread, &diagnosis->analysis->job)
        for (int state = 0; thread->counts && state < TIME_STATE_COUNT; state++)
            diagnosis->unexplained_ns[state] += fmax((double)thread->time.state_ns[state], 0);
}

/* Takes up to `ns` out of the states, each as much as it has left. Returns the rest. */
static double take_from(struct diagnosis *diagnosis, state_set states, double ns)
{
    double left_ns = left_in(diagnosis, states), share = fmin(ns / fmax(left_ns, 1), 1);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, states))
            diagnosis->unexplained_ns[state] *= 1 - share;
    return fmax(ns - left_ns, 0);
}

void loss_is_explained(struct diagnosis *diagnosis, const struct loss *loss)
{
    enum finding_kind kind = loss->largest->kind;
    state_set states = kind == IDLE_DURING_MPI ? OPENMP_STATES : states_of_loss(loss);
    if (!states || kind == SLOWDOWN)
        return;
    /* What its own states cannot hold is the waiting that it causes. */
    take_from(diagnosis, STATE_BIT(THREAD_MPI) | OPENMP_STATES,
              take_from(diagnosis, states, loss->cost_ns));
}

static struct phrase phrase_costliest_call(const struct analysis *analysis)
{
    const struct call_summary *costliest = NULL;
    for (size_t index = 0; index < analysis->sites.count_in_run; index++) {
        const struct call_summary *site = &analysis->sites.items[index];
        costliest = !costliest || site->sum.time_ns > costliest->sum.time_ns ? site : costliest;
    }
    if (!costliest)
        return phrase_text("");
    struct route straight = route_straight_to(costliest->key->place);
    const struct route *route = costliest->routes.count ? costliest->routes.items : &straight;
    return phrase_format(", whose costliest call is %s",
                         phrase_site_by_route(costliest->key->name, route, false).text);
}

/* A finding that names a sleep has only the others' waiting as its cost. */
static void take_named_sleeps(struct diagnosis *diagnosis)
{
    for (size_t index = 0; index < diagnosis->loads->count; index++)
        take_from(diagnosis, STATE_BIT(THREAD_BLOCKED),
                  diagnosis->facts[index].late_sleep_ns * diagnosis->loads->items[index].ranks);
}

const char *unexplained_loss(struct diagnosis *diagnosis)
{
    static const struct {
        state_set states;
        const char *words;
    } parts[] = {
        {STATE_BIT(THREAD_MPI), "in MPI"},
        {OPENMP_STATES, "in OpenMP"},
        {STATE_BIT(THREAD_IO), "in file I/O"},
        {STATE_BIT(THREAD_OFFLOAD), "waiting for a device"},
        {STATE_BIT(THREAD_BLOCKED), "asleep"},
        {STATE_BIT(THREAD_CPU_WAIT), "waiting for a core"},
        {STATE_BIT(THREAD_UNKNOWN), "off the CPU"},
    };
    const struct analysis *analysis = diagnosis->analysis;
    take_named_sleeps(diagnosis);
    double ns = left_in(diagnosis, LOST_STATES);
    if (ns < LEAST_FINDING_NS || 100 * ns < LEAST_PERCENT * (double)analysis->job.time.measured_ns)
        return NULL;
    size_t most = 0;
    for (size_t index = 0; index < COUNT_OF(parts); index++)
        if (left_in(diagnosis, parts[index].states) > left_in(diagnosis, parts[most].states))
            most = index;
    /* Where a finding has some of the time in MPI, the costliest call may be that one's. */
    bool names_call = most == 0 && left_in(diagnosis, parts[0].states) >=
                                       2.0 / 3 * (double)analysis->job.time.state_ns[THREAD_MPI];
    struct phrase text = phrase_format(
        "Unexplained: threads lose %s of their time to no known cause, most of all %s%s.",
        phrase_share(figure_of(ns), analysis->job.time.measured_ns).text, parts[most].words,
        names_call ? phrase_costliest_call(analysis).text : "");
    return arena_copy_text(diagnosis->arena, text.text);
}
