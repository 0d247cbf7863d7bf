#include "report/findings/late_ranks.h"

#include <stdlib.h>

/* One rank at one site. */
struct site_rank {
    double wait_ns;
    const struct load *awaited; /* NULL if it waited for none */
    const struct load *culprit;
    double blame_ns;
    /* Of the collective's communicator whose first rank this is. */
    const struct load *last_member, *latest_counted;
    double members;
};

struct site_ranks {
    const struct loads *loads;
    struct site_rank *ranks; /* one for each load, and one for communicators that are unknown */
    double longest_ns;
};

static struct site_rank *site_rank_of(const struct site_ranks *at_site, const struct load *load)
{
    return &at_site->ranks[load ? (size_t)(load - at_site->loads->items) : at_site->loads->count];
}

double wait_held_up_ns(const struct wait *wait)
{
    return wait_is_between_work(wait) ? 0 : load_wall_of_mpi_ns(wait->load, wait_lost_ns(wait));
}

/* The one that waits clearly less at this site came later. Failing that, the busier did. */
static const struct load *later_of(const struct site_ranks *at_site, const struct load *a,
                                   const struct load *b)
{
    if (!a || !b)
        return a ? a : b;
    double difference_ns = site_rank_of(at_site, a)->wait_ns - site_rank_of(at_site, b)->wait_ns;
    if (fabs(difference_ns) > at_site->longest_ns / 4)
        return difference_ns < 0 ? a : b;
    return load_busy_ns(b) > load_busy_ns(a) ? b : a;
}

static void measure_ranks(struct site_ranks *at_site, const struct waits *site)
{
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        struct site_rank *rank = site_rank_of(at_site, wait->load);
        rank->wait_ns += wait_held_up_ns(wait);
        at_site->longest_ns = fmax(at_site->longest_ns, rank->wait_ns);
    }
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        struct site_rank *group = site_rank_of(at_site, wait->peer);
        if (!wait->is_collective || group->latest_counted == wait->load)
            continue;
        group->latest_counted = wait->load;
        group->members += wait->load->ranks;
        group->last_member = later_of(at_site, group->last_member, wait->load);
    }
}

/* NULL if it could be any rank: a collective's last may have made its call at another site. */
static const struct load *awaited_in(const struct site_ranks *at_site, const struct wait *wait)
{
    if (!wait->is_collective)
        return wait->peer;
    const struct site_rank *group = site_rank_of(at_site, wait->peer);
    return group->members >= (double)figure_max(wait->row->size, 2) ? group->last_member : NULL;
}

/* Calls `meet` with each rank that a waiter waited much for. */
static void for_each_awaited(const struct site_ranks *at_site, const struct waits *site,
                             void (*meet)(const struct site_ranks *, const struct load *waiter,
                                          const struct load *awaited, void *context),
                             void *context)
{
    const struct load *last_of_all = NULL;
    for (size_t index = 0; index < at_site->loads->count; index++)
        last_of_all = later_of(at_site, last_of_all, &at_site->loads->items[index]);
    const struct wait *all_end = site->items + site->count;
    for (const struct wait *wait = site->items, *end = wait; wait < all_end;) {
        double longest_ns = 0;
        for (; end < all_end && end->load == wait->load; end++)
            longest_ns = fmax(longest_ns, wait_held_up_ns(end));
        for (; wait < end; wait++) {
            const struct load *awaited = awaited_in(at_site, wait);
            if (longest_ns > 0 && wait_held_up_ns(wait) >= longest_ns / 4)
                meet(at_site, wait->load, awaited ? awaited : last_of_all, context);
        }
    }
}

static struct site_ranks site_ranks_of(const struct diagnosis *diagnosis, const struct waits *site)
{
    struct site_ranks at_site = {
        diagnosis->loads,
        arena_array(diagnosis->arena, diagnosis->loads->count + 1, sizeof *at_site.ranks), 0};
    if (at_site.ranks && site->count)
        measure_ranks(&at_site, site);
    return at_site;
}

/* Who waits for each rank. */
struct waiter {
    const struct load *load;
    struct waiter *next;
};

struct graph {
    struct waiter **waiters;
    struct arena *arena;
};

static void add_edge(const struct site_ranks *at_site, const struct load *load,
                     const struct load *awaited, void *context)
{
    struct graph *graph = context;
    bool matters = site_rank_of(at_site, load)->wait_ns >= load->wait_ns / 10;
    struct waiter *waiter = matters ? arena_array(graph->arena, 1, sizeof *waiter) : NULL;
    if (!waiter)
        return;
    struct waiter **list = &graph->waiters[awaited - at_site->loads->items];
    *waiter = (struct waiter){load, *list};
    *list = waiter;
}

static void add_edges(const struct diagnosis *diagnosis, struct graph *graph)
{
    const struct waits *all = &diagnosis->analysis->waits;
    for (size_t next = 0; next < all->count;) {
        struct waits site = waits_at(all, all->items[next].site);
        next += site.count;
        double longest_ns = 0;
        for (size_t index = 0; index < site.count; index++)
            longest_ns = fmax(longest_ns, wait_held_up_ns(&site.items[index]));
        if (longest_ns < (double)diagnosis->analysis->job.wall_ns / 500)
            continue;
        struct site_ranks at_site = site_ranks_of(diagnosis, &site);
        if (at_site.ranks)
            for_each_awaited(&at_site, &site, add_edge, graph);
    }
}

static int busiest_first(const void *left, const void *right)
{
    const struct load *a = *(const struct load *const *)left;
    const struct load *b = *(const struct load *const *)right;
    int order = (load_busy_ns(a) < load_busy_ns(b)) - (load_busy_ns(a) > load_busy_ns(b));
    return order ? order : figure_order(a->row->rank, b->row->rank);
}

/* Claims every rank that waits for the root and has no busier one, the nearest first. */
static void spread_from(const struct diagnosis *diagnosis, const struct graph *graph,
                        const struct load *root, const struct load **queue)
{
    size_t count = 0;
    facts_of(diagnosis, root)->root = queue[count++] = root;
    for (size_t next = 0; next < count; next++) {
        const struct waiter *waiter = graph->waiters[queue[next] - diagnosis->loads->items];
        for (; waiter; waiter = waiter->next) {
            struct rank_facts *facts = facts_of(diagnosis, waiter->load);
            if (facts->root)
                continue;
            facts->root = root;
            facts->next = queue[next];
            queue[count++] = waiter->load;
        }
    }
}

void late_ranks_trace(struct diagnosis *diagnosis)
{
    size_t count = diagnosis->loads->count;
    struct graph graph = {arena_array(diagnosis->arena, count, sizeof(void *)), diagnosis->arena};
    const struct load **sorted = arena_array(diagnosis->arena, count, sizeof(void *));
    const struct load **queue = arena_array(diagnosis->arena, count, sizeof(void *));
    if (!graph.waiters || !sorted || !queue)
        return;
    add_edges(diagnosis, &graph);
    for (size_t index = 0; index < count; index++)
        sorted[index] = &diagnosis->loads->items[index];
    qsort((void *)sorted, count, sizeof(void *), busiest_first);
    for (size_t index = 0; index < count; index++)
        if (!facts_of(diagnosis, sorted[index])->root)
            spread_from(diagnosis, &graph, sorted[index], queue);
}

static void keep_latest(const struct site_ranks *at_site, const struct load *load,
                        const struct load *awaited, void *context)
{
    (void)context;
    struct site_rank *rank = site_rank_of(at_site, load);
    if (awaited != load || load->ranks > 1)
        rank->awaited = later_of(at_site, rank->awaited, awaited);
}

/* The awaited rank is to blame unless it is no busier than the waiter, and its root is. */
static const struct load *culprit_for(const struct diagnosis *diagnosis, const struct load *waiter,
                                      const struct site_rank *rank)
{
    const struct load *root = facts_of(diagnosis, rank->awaited)->root;
    double own_ns = load_busy_ns(rank->awaited), half_ns = rank->wait_ns / 2;
    bool passed_on = root && root != waiter && own_ns - load_busy_ns(waiter) < half_ns &&
                     load_busy_ns(root) - own_ns >= half_ns;
    return passed_on ? root : rank->awaited;
}

static void describe_waiters(const struct site_ranks *at_site, struct lateness *lateness)
{
    const struct load *loads = at_site->loads->items;
    double longest_ns = 0;
    for (size_t index = 0; index < at_site->loads->count; index++)
        if (at_site->ranks[index].culprit == lateness->culprit)
            longest_ns = fmax(longest_ns, at_site->ranks[index].wait_ns);
    for (size_t index = 0; index < at_site->loads->count; index++) {
        const struct site_rank *rank = &at_site->ranks[index];
        if (rank->culprit != lateness->culprit || rank->wait_ns < longest_ns / 2)
            continue;
        double ranks = loads[index].ranks;
        lateness->waiters[index] = true;
        lateness->waiter_count += ranks;
        lateness->wait_ns += ranks * rank->wait_ns;
        lateness->excess_ns +=
            ranks * (load_busy_ns(lateness->culprit) - load_busy_ns(&loads[index]));
        if (!lateness->awaited || rank->awaited == lateness->culprit)
            lateness->awaited = rank->awaited;
    }
    lateness->wait_ns /= lateness->waiter_count;
    lateness->excess_ns /= lateness->waiter_count;
}

struct lateness late_ranks_at(const struct diagnosis *diagnosis, const struct waits *site)
{
    const struct loads *loads = diagnosis->loads;
    struct site_ranks at_site = site_ranks_of(diagnosis, site);
    struct lateness lateness = {.waiters =
                                    arena_array(diagnosis->arena, loads->count, sizeof(bool))};
    if (!at_site.ranks || !lateness.waiters)
        return lateness;
    for_each_awaited(&at_site, site, keep_latest, NULL);

    double total_ns = 0, most_ns = 0;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++) {
        struct site_rank *rank = site_rank_of(&at_site, load);
        total_ns += load->ranks * rank->wait_ns;
        if (!rank->awaited)
            continue;
        rank->culprit = culprit_for(diagnosis, load, rank);
        struct site_rank *blamed = site_rank_of(&at_site, rank->culprit);
        blamed->blame_ns += load->ranks * rank->wait_ns;
        if (blamed->blame_ns > most_ns) {
            most_ns = blamed->blame_ns;
            lateness.culprit = rank->culprit;
        }
    }
    if (lateness.culprit) {
        lateness.share = most_ns / total_ns;
        describe_waiters(&at_site, &lateness);
    }
    return lateness;
}

struct lateness late_ranks_behind(const struct diagnosis *diagnosis, const struct load *culprit,
                                  const double *held_ns)
{
    const struct loads *loads = diagnosis->loads;
    struct site_ranks at_site = site_ranks_of(diagnosis, &(struct waits){0});
    struct lateness lateness = {
        .share = 1, .waiters = arena_array(diagnosis->arena, loads->count, sizeof(bool))};
    for (size_t index = 0; at_site.ranks && lateness.waiters && index < loads->count; index++)
        if (&loads->items[index] != culprit && held_ns[index] > 0) {
            at_site.ranks[index] = (struct site_rank){held_ns[index], culprit, .culprit = culprit};
            lateness.culprit = culprit;
        }
    if (lateness.culprit)
        describe_waiters(&at_site, &lateness);
    return lateness;
}

static double outside_mpi_ns(const struct load *load)
{
    return load->wall_ns - load->mpi_ns / load->callers;
}

bool late_ranks_work_more(const struct diagnosis *diagnosis, const struct waits *site)
{
    struct lateness lateness = late_ranks_at(diagnosis, site);
    if (!lateness.culprit)
        return false;
    double waiters_ns = 0;
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        if (lateness.waiters[index])
            waiters_ns += outside_mpi_ns(load) * load->ranks / lateness.waiter_count;
    }
    return outside_mpi_ns(lateness.culprit) - waiters_ns >= lateness.wait_ns / 2;
}
