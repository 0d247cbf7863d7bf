/* Steps that come to take longer, and what takes the extra time. */
#include "report/findings/activity.h"
#include "report/findings/slowdown_places.h"

/* A rank is named if it has this many times the mean rank's extra work. */
#define OUTSTANDING 1.6

static struct extra extra_in(const struct diagnosis *diagnosis, const struct timeline_bin *bins)
{
    const struct slowdown *slowdown = &diagnosis->analysis->phases.slowdown;
    struct timeline_bin before = span_sum(&run_of(diagnosis)->timeline, bins, slowdown->before);
    struct timeline_bin during = span_sum(&run_of(diagnosis)->timeline, bins, slowdown->during);
    struct extra extra;
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        extra.state_ns[state] =
            (double)during.state_ns[state] - slowdown->scale * (double)before.state_ns[state];
        extra.main_ns[state] =
            (double)during.main_ns[state] - slowdown->scale * (double)before.main_ns[state];
    }
    return extra;
}

static struct extra extra_of_mean_rank(const struct diagnosis *diagnosis)
{
    struct extra extra = extra_in(diagnosis, run_of(diagnosis)->timeline.total);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        extra.state_ns[state] /= (double)run_of(diagnosis)->job.present_ranks;
        extra.main_ns[state] /= (double)run_of(diagnosis)->job.present_ranks;
    }
    return extra;
}

static double sum_in(const double *ns, state_set states)
{
    double sum = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        sum += state_is_in(state, states) ? ns[state] : 0;
    return sum;
}

static enum thread_state largest_in(const double *ns, state_set states)
{
    int largest = __builtin_ctz(states);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        largest = state_is_in(state, states) && ns[state] > ns[largest] ? state : largest;
    return largest;
}

/* Extra waiting, sleep or I/O may have findings of their own. */
void charge_slowdown(struct diagnosis *diagnosis, const struct finding *others, size_t count)
{
    const struct analysis *analysis = diagnosis->analysis;
    double *cost_ns = arena_array(diagnosis->arena, 1, sizeof *cost_ns);
    if (!cost_ns || span_is_empty(analysis->phases.slowdown.span))
        return;
    if (sum_in(extra_of_mean_rank(diagnosis).main_ns, ALL_STATES) <
        (double)analysis->job.wall_ns * LEAST_FINDING_PERCENT / 100)
        return;
    struct extra extra = extra_in(diagnosis, run_of(diagnosis)->timeline.total);
    double lost_ns = sum_in(extra.state_ns, ALL_STATES & ~STATE_BIT(THREAD_USEFUL));
    for (size_t index = 0; index < count; index++)
        lost_ns -= (double)figure_max(others[index].cost_ns, 0);
    *cost_ns = fmax(extra.state_ns[THREAD_USEFUL], 0) + fmax(lost_ns, 0);
    diagnosis_charge_whole(diagnosis, (struct charge){SLOWDOWN, NOWHERE, diagnosis->loads->items,
                                                      fmax(*cost_ns, diagnosis->least_cost_ns), 0,
                                                      .subject = cost_ns});
}

static struct culprit culprit_of(const struct diagnosis *diagnosis)
{
    const struct analysis *run = run_of(diagnosis);
    double ranks = (double)run->job.present_ranks;
    struct culprit mean = {diagnosis, UNKNOWN, 0, extra_of_mean_rank(diagnosis)};
    struct culprit most = {diagnosis, .rank = UNKNOWN};
    for (size_t index = 0; index < run->loads.count; index++) {
        const struct load *load = &run->loads.items[index];
        struct extra extra = extra_in(diagnosis, run->timeline.ranks[index].bins);
        mean.threads += load->threads * load->ranks / ranks;
        if (load_rank(load) != UNKNOWN &&
            sum_in(extra.state_ns, WORK_STATES) > sum_in(most.extra.state_ns, WORK_STATES))
            most = (struct culprit){diagnosis, load_rank(load), load->threads, extra};
    }
    bool stands_out = ranks == 1 || sum_in(most.extra.state_ns, WORK_STATES) >=
                                        OUTSTANDING * sum_in(mean.extra.state_ns, WORK_STATES);
    return most.rank != UNKNOWN && stands_out ? most : mean;
}

static void say_pace(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct slowdown *slowdown = &diagnosis->analysis->phases.slowdown;
    SAY_TITLE(finding, "Steps take %s%.*f times as long",
              slowdown->factor_is_least ? "at least " : "", slowdown->factor < 9.95,
              slowdown->factor);
    const struct analysis *run = run_of(diagnosis);
    struct phrase step = phrase_step(diagnosis);
    if (step.text[0]) {
        SAY_COST(finding, "Now %s comes every %s", step.text,
                 phrase_span(slowdown->period_ns).text);
        if (!slowdown->factor_is_least)
            SAY(finding, ", up from %s", phrase_span(slowdown->period_before_ns).text);
        SAY(finding, ".");
    }
    if (slowdown->span.from_ns != run->phases.slowdown.span.from_ns)
        SAY_NOTE(finding, "They are compared with the steps before %s s.",
                 phrase_moment(&run->timeline, run->phases.slowdown.span.from_ns).text);
}

/* Waiting is the cause only if nobody has the extra work to wait for. */
static enum thread_state main_state(struct culprit *culprit, double extra_wall_ns)
{
    const struct analysis *analysis = culprit->diagnosis->analysis;
    const struct extra *extra = &culprit->extra;
    double work_ns = fmax(sum_in(extra->main_ns, WORK_STATES),
                          sum_in(extra->state_ns, WORK_STATES) / fmax(culprit->threads, 1));
    if (analysis->phases.slowdown.has_more_work || work_ns >= extra_wall_ns / 3)
        return largest_in(extra->state_ns, WORK_STATES);
    culprit->rank = UNKNOWN;
    culprit->extra = extra_of_mean_rank(culprit->diagnosis);
    return largest_in(culprit->extra.state_ns, ALL_STATES & ~STATE_BIT(THREAD_IDLE));
}

struct thread_extra {
    int64_t thread;
    double ns;
};

/* The thread with most of a rank's extra computing. Its number is unknown if none has. */
static struct thread_extra outstanding_thread(const struct culprit *culprit)
{
    const struct profile *profile = run_of(culprit->diagnosis)->timeline.profile;
    struct thread_extra most = {UNKNOWN, culprit->extra.state_ns[THREAD_USEFUL] * OUTSTANDING / 2};
    struct thread_extra sum = {UNKNOWN, 0};
    FOR_EACH_ROW (timeline_thread_row, row, profile, ROWS_TIMELINE_THREADS) {
        if (row->rank != culprit->rank)
            continue;
        if (row->thread != sum.thread) {
            most = sum.thread != UNKNOWN && sum.ns > most.ns ? sum : most;
            sum = (struct thread_extra){row->thread, 0};
        }
        sum.ns += weight_of_bin(culprit, row->rank, row->start_ns) * (double)row->useful_ns;
    }
    return sum.thread != UNKNOWN && sum.ns > most.ns ? sum : most;
}

/* "Rank 3 spends 1.20 s" */
static void say_who(const struct culprit *culprit, enum thread_state state, struct finding *finding)
{
    bool is_alone = culprit->diagnosis->analysis->job.row->ranks == 1;
    struct phrase rank = phrase_number(culprit->rank);
    struct thread_extra thread = {UNKNOWN, 0};
    if (state == THREAD_USEFUL && culprit->threads > 1)
        thread = outstanding_thread(culprit);
    finding->cause_thread = thread.thread;
    if (thread.thread != UNKNOWN) {
        SAY_WHERE(finding, "Thread %s%s%s spends %s", phrase_number(thread.thread).text,
                  is_alone ? "" : " of rank ", is_alone ? "" : rank.text,
                  phrase_span(thread.ns).text);
        return;
    }
    if (is_alone || culprit->rank == UNKNOWN)
        SAY_WHERE(finding, is_alone ? "The program" : "On average a rank");
    else
        SAY_WHERE(finding, "Rank %s", rank.text);
    SAY(finding, "%s %s", culprit->threads > 1 ? "'s threads spend" : " spends",
        phrase_span(culprit->extra.state_ns[state]).text);
}

void explain_slowdown(const struct loss *loss, struct finding *finding)
{
    static const char *const spent[TIME_STATE_COUNT] = {
        [THREAD_USEFUL] = "computing",
        [THREAD_MPI] = "in MPI",
        [THREAD_OPENMP_WAIT] = "waiting in OpenMP",
        [THREAD_OPENMP_OVERHEAD] = "in OpenMP's runtime",
        [THREAD_IO] = "on files",
        [THREAD_OFFLOAD] = "waiting for a device",
        [THREAD_BLOCKED] = "asleep",
        [THREAD_CPU_WAIT] = "waiting for a core",
        [THREAD_UNKNOWN] = "off the CPU",
    };
    const struct job_summary *job = &loss->diagnosis->analysis->job;
    double wall_ns = sum_in(extra_of_mean_rank(loss->diagnosis).main_ns, ALL_STATES);
    finding->cost_ns = figure_of(*(const double *)loss->largest->subject);
    finding->gain_ns = figure_of(wall_ns);
    finding->severity = severity_of_share(wall_ns / fmax((double)job->wall_ns, 1));
    say_pace(loss->diagnosis, finding);

    struct culprit culprit = culprit_of(loss->diagnosis);
    enum thread_state state = main_state(&culprit, wall_ns);
    finding->cause_rank = culprit.rank;
    finding->cause_activity =
        activity_name(state_is_in(state, OPENMP_STATES) ? THREAD_UNKNOWN : state);
    say_who(&culprit, state, finding);
    SAY(finding, " more %s than at the earlier pace", spent[state]);
    say_place_of_extra(&culprit, state, finding);
    SAY(finding, ".");
    if (state == THREAD_USEFUL && loss->diagnosis->analysis->phases.slowdown.factor < 2)
        SAY_NOTE(finding, "A core that runs more slowly for a while would look the same.");
    SAY_TRY(finding,
            "Bring back the earlier pace: find what changes at that point, or keeps growing.");
}
