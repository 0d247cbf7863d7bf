#include "report/findings/late_ranks.h"

#include <stdlib.h>

/* One rank at one site. */
struct party {
    double wait_ns;
    const struct load *awaited; /* NULL if it waited for none */
    const struct load *culprit;
    double blame_ns;
    /* Of the collective's communicator whose first rank this is. */
    const struct load *last_member, *latest_counted;
    double members;
};

struct scene {
    const struct loads *loads;
    struct party *parties; /* one for each load, and one for communicators that are unknown */
    double longest_ns;
};

static struct party *party_of(const struct scene *scene, const struct load *load)
{
    return &scene->parties[load ? (size_t)(load - scene->loads->items) : scene->loads->count];
}

static double held_up_ns(const struct wait *wait)
{
    return wait_is_amid_work(wait) ? 0 : load_wall_of_mpi_ns(wait->load, wait_lost_ns(wait));
}

/* The one that waits clearly less at this site came later. Failing that, the busier did. */
static const struct load *later_of(const struct scene *scene, const struct load *a,
                                   const struct load *b)
{
    if (!a || !b)
        return a ? a : b;
    double difference_ns = party_of(scene, a)->wait_ns - party_of(scene, b)->wait_ns;
    if (fabs(difference_ns) > scene->longest_ns / 4)
        return difference_ns < 0 ? a : b;
    return load_busy_ns(b) > load_busy_ns(a) ? b : a;
}

static void measure_parties(struct scene *scene, const struct waits *site)
{
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        struct party *party = party_of(scene, wait->load);
        party->wait_ns += held_up_ns(wait);
        scene->longest_ns = fmax(scene->longest_ns, party->wait_ns);
    }
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        struct party *group = party_of(scene, wait->peer);
        if (!wait->is_collective || group->latest_counted == wait->load)
            continue;
        group->latest_counted = wait->load;
        group->members += wait->load->ranks;
        group->last_member = later_of(scene, group->last_member, wait->load);
    }
}

/* NULL if it could be any rank: a collective's last may have made its call at another site. */
static const struct load *awaited_in(const struct scene *scene, const struct wait *wait)
{
    if (!wait->is_collective)
        return wait->peer;
    const struct party *group = party_of(scene, wait->peer);
    return group->members >= (double)figure_max(wait->row->size, 2) ? group->last_member : NULL;
}

/* Calls `meet` with each rank that a waiter waited much for. */
static void for_each_awaited(const struct scene *scene, const struct waits *site,
                             void (*meet)(const struct scene *, const struct load *waiter,
                                          const struct load *awaited, void *context),
                             void *context)
{
    const struct load *last_of_all = NULL;
    for (size_t index = 0; index < scene->loads->count; index++)
        last_of_all = later_of(scene, last_of_all, &scene->loads->items[index]);
    const struct wait *all_end = site->items + site->count;
    for (const struct wait *wait = site->items, *end = wait; wait < all_end;) {
        double longest_ns = 0;
        for (; end < all_end && end->load == wait->load; end++)
            longest_ns = fmax(longest_ns, held_up_ns(end));
        for (; wait < end; wait++) {
            const struct load *awaited = awaited_in(scene, wait);
            if (longest_ns > 0 && held_up_ns(wait) >= longest_ns / 4)
                meet(scene, wait->load, awaited ? awaited : last_of_all, context);
        }
    }
}

static struct scene scene_of(const struct diagnosis *diagnosis, const struct waits *site)
{
    struct scene scene = {
        diagnosis->loads,
        arena_array(diagnosis->arena, diagnosis->loads->count + 1, sizeof *scene.parties), 0};
    if (scene.parties)
        measure_parties(&scene, site);
    return scene;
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

static void add_edge(const struct scene *scene, const struct load *load, const struct load *awaited,
                     void *context)
{
    struct graph *graph = context;
    bool matters = party_of(scene, load)->wait_ns >= load->wait_ns / 10;
    struct waiter *waiter = matters ? arena_array(graph->arena, 1, sizeof *waiter) : NULL;
    if (!waiter)
        return;
    struct waiter **list = &graph->waiters[awaited - scene->loads->items];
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
            longest_ns = fmax(longest_ns, held_up_ns(&site.items[index]));
        if (longest_ns < (double)diagnosis->analysis->job.wall_ns / 500)
            continue;
        struct scene scene = scene_of(diagnosis, &site);
        if (scene.parties)
            for_each_awaited(&scene, &site, add_edge, graph);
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
    account_of(diagnosis, root)->root = queue[count++] = root;
    for (size_t next = 0; next < count; next++) {
        const struct waiter *waiter = graph->waiters[queue[next] - diagnosis->loads->items];
        for (; waiter; waiter = waiter->next) {
            struct account *account = account_of(diagnosis, waiter->load);
            if (account->root)
                continue;
            account->root = root;
            account->next = queue[next];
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
        if (!account_of(diagnosis, sorted[index])->root)
            spread_from(diagnosis, &graph, sorted[index], queue);
}

static void keep_latest(const struct scene *scene, const struct load *load,
                        const struct load *awaited, void *context)
{
    (void)context;
    struct party *party = party_of(scene, load);
    if (awaited != load || load->ranks > 1)
        party->awaited = later_of(scene, party->awaited, awaited);
}

/* The awaited rank is to blame unless it is no busier than the waiter, and its root is. */
static const struct load *culprit_for(const struct diagnosis *diagnosis, const struct load *waiter,
                                      const struct party *party)
{
    const struct load *root = account_of(diagnosis, party->awaited)->root;
    double own_ns = load_busy_ns(party->awaited), half_ns = party->wait_ns / 2;
    bool passed_on = root && root != waiter && own_ns - load_busy_ns(waiter) < half_ns &&
                     load_busy_ns(root) - own_ns >= half_ns;
    return passed_on ? root : party->awaited;
}

static void describe_waiters(const struct scene *scene, struct lateness *lateness)
{
    const struct load *loads = scene->loads->items;
    double longest_ns = 0;
    for (size_t index = 0; index < scene->loads->count; index++)
        if (scene->parties[index].culprit == lateness->culprit)
            longest_ns = fmax(longest_ns, scene->parties[index].wait_ns);
    for (size_t index = 0; index < scene->loads->count; index++) {
        const struct party *party = &scene->parties[index];
        if (party->culprit != lateness->culprit || party->wait_ns < longest_ns / 2)
            continue;
        double ranks = loads[index].ranks;
        lateness->waiters[index] = true;
        lateness->waiter_count += ranks;
        lateness->wait_ns += ranks * party->wait_ns;
        lateness->excess_ns +=
            ranks * (load_busy_ns(lateness->culprit) - load_busy_ns(&loads[index]));
        if (!lateness->awaited || party->awaited == lateness->culprit)
            lateness->awaited = party->awaited;
    }
    lateness->wait_ns /= lateness->waiter_count;
    lateness->excess_ns /= lateness->waiter_count;
}

struct lateness late_ranks_at(const struct diagnosis *diagnosis, const struct waits *site)
{
    const struct loads *loads = diagnosis->loads;
    struct scene scene = scene_of(diagnosis, site);
    struct lateness lateness = {.waiters =
                                    arena_array(diagnosis->arena, loads->count, sizeof(bool))};
    if (!scene.parties || !lateness.waiters)
        return lateness;
    for_each_awaited(&scene, site, keep_latest, NULL);

    double total_ns = 0, most_ns = 0;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++) {
        struct party *party = party_of(&scene, load);
        total_ns += load->ranks * party->wait_ns;
        if (!party->awaited)
            continue;
        party->culprit = culprit_for(diagnosis, load, party);
        struct party *blamed = party_of(&scene, party->culprit);
        blamed->blame_ns += load->ranks * party->wait_ns;
        if (blamed->blame_ns > most_ns) {
            most_ns = blamed->blame_ns;
            lateness.culprit = party->culprit;
        }
    }
    if (lateness.culprit) {
        lateness.share = most_ns / total_ns;
        describe_waiters(&scene, &lateness);
    }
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
