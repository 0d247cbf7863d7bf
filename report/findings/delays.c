#include "report/findings/delays.h"

#include "report/findings/activity.h"
#include "report/findings/late_code.h"

#include <stdlib.h>

/* Each takes time that grows with the ranks, or with the samples. */
enum { MOST_SYMPTOMS = 1000, MOST_SEARCHES = 16 };

/* Ranks never finish quite together. */
enum { LEAST_APART_PERCENT = 10 };

/* A site has one kind. Where it both sends and receives, sends often wait only as receives do. */
static enum finding_kind kind_at(const struct waits *site)
{
    double collective_ns = 0, send_ns = 0, receive_ns = 0;
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++)
        *(wait->is_collective                    ? &collective_ns
          : strcmp(wait->row->role, "send") == 0 ? &send_ns
                                                 : &receive_ns) += wait_lost_ns(wait);
    if (collective_ns > send_ns + receive_ns)
        return COLLECTIVE_IMBALANCE;
    return send_ns > 2 * receive_ns ? LATE_RECEIVER : LATE_SENDER;
}

static double *for_each_load(const struct diagnosis *diagnosis)
{
    return arena_array(diagnosis->arena, diagnosis->loads->count, sizeof(double));
}

/* With no cost if it has too little to matter. */
static struct symptom symptom_at(const struct diagnosis *diagnosis, struct waits site)
{
    struct symptom symptom = {site, .kind = kind_at(&site)};
    for (const struct wait *wait = site.items; wait < site.items + site.count; wait++)
        symptom.cost_ns += wait_is_between_work(wait) ? 0 : wait_thread_cost_ns(diagnosis, wait);
    if (symptom.cost_ns >= diagnosis->least_cost_ns / MOST_SYMPTOMS)
        symptom.held_ns = for_each_load(diagnosis);
    if (!symptom.held_ns)
        return (struct symptom){0};
    for (const struct wait *wait = site.items; wait < site.items + site.count; wait++) {
        double ns = wait_held_up_ns(wait);
        symptom.held_ns[wait->load - diagnosis->loads->items] += ns;
        symptom.waited_ns += ns * wait->load->ranks;
    }
    symptom.lateness = late_ranks_at(diagnosis, &site);
    return symptom;
}

/* Those that finish early wait in MPI_Finalize, which is outside the measured time. */
static struct symptom symptom_at_end(const struct diagnosis *diagnosis)
{
    const struct loads *loads = diagnosis->loads;
    struct symptom symptom = {.kind = RANK_IMBALANCE, .held_ns = for_each_load(diagnosis)};
    if (!symptom.held_ns || loads->count < 2 || !job_has_ended(&diagnosis->analysis->job))
        return (struct symptom){0};
    const struct load *last = loads->items;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++)
        last = load->wall_ns > last->wall_ns ? load : last;
    for (size_t index = 0; index < loads->count; index++) {
        const struct load *load = &loads->items[index];
        symptom.held_ns[index] = last->wall_ns - load->wall_ns;
        symptom.waited_ns += symptom.held_ns[index] * load->ranks;
        symptom.cost_ns += symptom.held_ns[index] * load->ranks * load->threads;
    }
    symptom.lateness = late_ranks_behind(diagnosis, last, symptom.held_ns);
    bool is_sure = symptom.lateness.culprit && symptom.cost_ns >= diagnosis->least_cost_ns / 3 &&
                   symptom.lateness.excess_ns >= symptom.lateness.wait_ns / 2;
    return is_sure ? symptom : (struct symptom){0};
}

static int costliest_first(const void *left, const void *right)
{
    const struct symptom *a = left, *b = right;
    int order = (a->cost_ns < b->cost_ns) - (a->cost_ns > b->cost_ns);
    if (order || !a->site.count || !b->site.count)
        return order ? order : figure_order(a->kind, b->kind);
    return group_key_order(a->site.items->site, b->site.items->site);
}

/* What a busier rank does more of. */
struct extra_work {
    bool is_known;
    enum thread_state state;
    const struct code_function *function; /* may be NULL */
};

struct gathering {
    const struct diagnosis *diagnosis;
    struct delays delays;
    struct extra_work *extra; /* one for each load */
    size_t searches;
};

static struct extra_work extra_work_of(struct gathering *gathering, const struct lateness *lateness)
{
    const struct diagnosis *diagnosis = gathering->diagnosis;
    struct extra_work *extra = &gathering->extra[lateness->culprit - diagnosis->loads->items];
    if (!extra->is_known && gathering->searches++ < MOST_SEARCHES) {
        struct late_code code = late_code_of_culprit(diagnosis, lateness, true);
        *extra = (struct extra_work){true, activity_of_culprit(diagnosis, lateness).state,
                                     code.line ? code.line->function : NULL};
    }
    return *extra;
}

static bool have_one_cause(struct gathering *gathering, const struct lateness *a,
                           const struct lateness *b)
{
    if (a->culprit == b->culprit)
        return true;
    struct extra_work first = extra_work_of(gathering, a), second = extra_work_of(gathering, b);
    return first.function && first.function == second.function && first.state == THREAD_USEFUL &&
           second.state == THREAD_USEFUL;
}

/* The waiting, over all ranks, that a rank's extra work can explain. */
static double slack_behind(const struct diagnosis *diagnosis, const struct load *culprit)
{
    const struct loads *loads = diagnosis->loads;
    double ns = 0;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++)
        ns += load->ranks * fmax(load_busy_ns(culprit) - load_busy_ns(load), 0);
    return ns;
}

static bool is_for_busier_rank(const struct lateness *lateness)
{
    return lateness->culprit && culprit_is_busier(lateness);
}

static struct delay *delay_with_its_cause(struct gathering *gathering,
                                          const struct symptom *symptom)
{
    const struct delays *delays = &gathering->delays;
    for (struct delay *delay = delays->items; delay && delay < delays->items + delays->count;
         delay++)
        if (have_one_cause(gathering, &delay->lateness, &symptom->lateness))
            return delay;
    return NULL;
}

/* A rank may be late only because it waited for a message from those that now wait for it. One fix
 * ends both waits. */
static struct delay *delay_that_it_echoes(const struct gathering *gathering,
                                          const struct symptom *symptom)
{
    const struct delays *delays = &gathering->delays;
    const struct load *loads = gathering->diagnosis->loads->items;
    const struct lateness *own = &symptom->lateness;
    for (struct delay *delay = delays->items; delay && delay < delays->items + delays->count;
         delay++) {
        const struct symptom *first = delay->symptoms[0];
        if ((first->kind == LATE_SENDER || first->kind == LATE_RECEIVER) && own->culprit &&
            first->lateness.culprit && own->waiters[first->lateness.culprit - loads] &&
            first->held_ns[own->culprit - loads] >= 0.8 * own->wait_ns)
            return delay;
    }
    return NULL;
}

/* A delay of NULL is a new one. */
static void add_symptom(struct gathering *gathering, struct delay *delay,
                        const struct symptom *symptom)
{
    struct arena *arena = gathering->diagnosis->arena;
    struct delay fresh = {.lateness = symptom->lateness, .share = 1};
    struct delay *to = delay ? delay : &fresh;
    ARENA_APPEND(arena, to->symptoms, to->count, symptom);
    to->waited_ns += symptom->is_echo ? 0 : symptom->waited_ns;
    to->cost_ns += symptom->cost_ns;
    if (!delay && fresh.count)
        ARENA_APPEND(arena, gathering->delays.items, gathering->delays.count, fresh);
}

/* Returns false for a symptom that no rank's extra work explains. */
static bool add_if_for_extra_work(struct gathering *gathering, const struct symptom *symptom)
{
    if (!is_for_busier_rank(&symptom->lateness))
        return false;
    struct delay *delay = delay_with_its_cause(gathering, symptom);
    if (delay && symptom->cost_ns < gathering->diagnosis->least_cost_ns &&
        delay->waited_ns + symptom->waited_ns >
            1.5 * slack_behind(gathering->diagnosis, delay->lateness.culprit))
        return false;
    add_symptom(gathering, delay, symptom);
    return true;
}

static void sum_lateness(const struct diagnosis *diagnosis, struct delay *delay)
{
    double *held_ns = delay->count > 1 ? for_each_load(diagnosis) : NULL;
    if (!held_ns || !is_for_busier_rank(&delay->lateness))
        return;
    for (size_t symptom = 0; symptom < delay->count; symptom++)
        for (size_t index = 0; index < diagnosis->loads->count; index++)
            if (!delay->symptoms[symptom]->is_echo)
                held_ns[index] += delay->symptoms[symptom]->held_ns[index];
    struct lateness all = late_ranks_behind(diagnosis, delay->lateness.culprit, held_ns);
    if (is_for_busier_rank(&all))
        delay->lateness = all;
}

/* Ranks also wait by chance, or for others than the culprit. Only samples show extra work that
 * is offset by less work elsewhere. */
static double share_for_extra_work(const struct diagnosis *diagnosis, const struct delay *delay)
{
    const struct lateness *lateness = &delay->lateness;
    if (!is_for_busier_rank(lateness) || !diagnosis->analysis->samples.measured)
        return 1;
    struct activity activity = activity_of_culprit(diagnosis, lateness);
    double extra_ns = late_code_of_culprit(diagnosis, lateness, true).gross_ns, waited_ns = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        extra_ns += state == THREAD_USEFUL ? 0 : activity.excess_ns[state];
    const struct loads *loads = diagnosis->loads;
    for (size_t symptom = 0; symptom < delay->count; symptom++)
        for (size_t index = 0; !delay->symptoms[symptom]->is_echo && index < loads->count; index++)
            waited_ns += delay->symptoms[symptom]->held_ns[index] * loads->items[index].ranks *
                         (1 - diagnosis->facts[index].cpu_sharing_share);
    double others = (double)diagnosis->analysis->job.present_ranks - 1;
    double most_ns = fmax(slack_behind(diagnosis, lateness->culprit), extra_ns * others);
    return fmin(1.1 * most_ns / fmax(waited_ns, 1), 1);
}

/* A call is a place to look, and an early finish is none. */
static void put_call_first(struct delay *delay)
{
    const struct symptom *first = delay->symptoms[0];
    if (delay->count < 2 || first->kind != RANK_IMBALANCE ||
        delay->symptoms[1]->cost_ns < first->cost_ns / 2)
        return;
    delay->symptoms[0] = delay->symptoms[1];
    delay->symptoms[1] = first;
}

/* Where the extra work is under a library's call that waits too, that call is the place to name. */
static void put_cause_first(const struct diagnosis *diagnosis, struct delay *delay)
{
    if (delay->count < 2 || !is_for_busier_rank(&delay->lateness))
        return;
    struct late_code code = late_code_of_culprit(diagnosis, &delay->lateness, true);
    struct source_place cause = code.entry ? code_line_place(code.line) : UNKNOWN_PLACE;
    for (size_t index = 0; code.entry && index < delay->count; index++) {
        const struct symptom *symptom = delay->symptoms[index];
        if (!symptom->site.count || symptom->is_echo ||
            symptom->cost_ns < diagnosis->least_cost_ns ||
            place_order(&symptom->site.items->site->place, &cause) != 0)
            continue;
        for (; index > 0; index--)
            delay->symptoms[index] = delay->symptoms[index - 1];
        delay->symptoms[0] = symptom;
        return;
    }
}

static bool is_worth_a_finding(const struct diagnosis *diagnosis, const struct delay *delay)
{
    const struct job_summary *job = &diagnosis->analysis->job;
    return delay->symptoms[0]->kind != RANK_IMBALANCE ||
           100 * delay->waited_ns >=
               LEAST_APART_PERCENT * (double)job->wall_ns * (double)job->present_ranks;
}

struct delays delays_gather(const struct diagnosis *diagnosis)
{
    const struct waits *all = &diagnosis->own_waits;
    struct symptom *symptoms = NULL, last = symptom_at_end(diagnosis);
    size_t count = 0;
    if (last.cost_ns > 0)
        ARENA_APPEND(diagnosis->arena, symptoms, count, last);
    for (size_t next = 0; next < all->count;) {
        struct waits site = waits_at(all, all->items[next].site);
        next += site.count;
        struct symptom symptom = symptom_at(diagnosis, site);
        if (symptom.cost_ns > 0)
            ARENA_APPEND(diagnosis->arena, symptoms, count, symptom);
    }
    struct gathering gathering = {
        diagnosis,
        .extra = arena_array(diagnosis->arena, diagnosis->loads->count, sizeof *gathering.extra)};
    bool *is_added = arena_array(diagnosis->arena, count, sizeof *is_added);
    if (!count || !gathering.extra || !is_added)
        return (struct delays){0};
    qsort(symptoms, count, sizeof *symptoms, costliest_first);
    for (size_t index = 0; index < count; index++)
        is_added[index] = add_if_for_extra_work(&gathering, &symptoms[index]);
    /* Messages come first, as a collective may echo their delay. */
    for (int collectives = 0; collectives < 2; collectives++)
        for (struct symptom *symptom = symptoms; symptom < symptoms + count; symptom++) {
            if (is_added[symptom - symptoms] || symptom->cost_ns < diagnosis->least_cost_ns ||
                (symptom->kind == COLLECTIVE_IMBALANCE) != collectives)
                continue;
            struct delay *echoed = delay_that_it_echoes(&gathering, symptom);
            symptom->is_echo = echoed != NULL;
            add_symptom(&gathering, echoed, symptom);
        }
    struct delays kept = {gathering.delays.items, 0};
    for (size_t index = 0; index < gathering.delays.count; index++) {
        struct delay delay = gathering.delays.items[index];
        if (delay.cost_ns >= diagnosis->least_cost_ns) {
            sum_lateness(diagnosis, &delay);
            put_call_first(&delay);
            put_cause_first(diagnosis, &delay);
            delay.share = share_for_extra_work(diagnosis, &delay);
        }
        if (is_worth_a_finding(diagnosis, &delay))
            kept.items[kept.count++] = delay;
    }
    return kept;
}
