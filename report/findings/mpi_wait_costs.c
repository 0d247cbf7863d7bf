/* Charges waiting in MPI to a kind and a place. */

#include "report/findings/activity.h"
#include "report/findings/own_waits.h"

enum { MOST_POOLED_SITES = 1000 };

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

/* Whether a collective's last rank is late only because it waited for a message from those that
 * now wait for it. That delay has a finding where it arose, and one fix ends both. */
static bool repeats_earlier_delay(const struct diagnosis *diagnosis, const struct waits *site)
{
    /* Under a library's call, that message may be one of the site's own. */
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++)
        if (!wait->is_collective && own_site_of(wait->site)->route.entry)
            return false;
    struct lateness lateness = late_ranks_at(diagnosis, site);
    if (!lateness.culprit || culprit_is_busier(&lateness))
        return false;
    const struct waits *all = &diagnosis->analysis->waits;
    double waited_ns = 0;
    for (const struct wait *wait = all->items; wait < all->items + all->count; wait++)
        if (wait->load == lateness.culprit && !wait->is_collective && wait->peer &&
            lateness.waiters[wait->peer - diagnosis->loads->items])
            waited_ns += load_wall_of_mpi_ns(wait->load, wait_lost_ns(wait));
    return waited_ns >= 0.8 * lateness.wait_ns;
}

static double cost_at(const struct diagnosis *diagnosis, const struct waits *site)
{
    double cost_ns = 0;
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++)
        cost_ns += wait_thread_cost_ns(diagnosis, wait);
    return cost_ns;
}

static double io_share_at(const struct diagnosis *diagnosis, const struct waits *site)
{
    if (diagnosis->analysis->job.time.state_ns[THREAD_IO] == 0)
        return 0;
    struct lateness lateness = late_ranks_at(diagnosis, site);
    if (!lateness.culprit)
        return 0;
    struct activity activity = activity_of_culprit(diagnosis, &lateness);
    return activity_io_share(&activity, lateness.wait_ns);
}

/* Charges a site's waiting as the kind and place of `leader`, which may be the same site. */
static void charge_site(struct diagnosis *diagnosis, const struct waits *site,
                        const struct waits *leader)
{
    enum finding_kind kind = kind_at(leader);
    const void *pooled = leader->items == site->items ? NULL : leader;
    double io_share = io_share_at(diagnosis, site);
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        double lost_ns = wait_lost_ns(wait);
        if (wait_is_between_work(wait)) {
            diagnosis_charge(diagnosis,
                             (struct charge){BUSY_POLLING, *wait->site, wait->load, lost_ns,
                                             load_wall_of_mpi_ns(wait->load, lost_ns), wait->site,
                                             &own_site_of(wait->site)->route});
            continue;
        }
        double cost_ns = wait_thread_cost_ns(diagnosis, wait);
        charge_wait_for_io(diagnosis, wait->load, wait->site, io_share * cost_ns);
        diagnosis_charge(diagnosis, (struct charge){kind, *leader->items->site, wait->load,
                                                    (1 - io_share) * cost_ns, 0, pooled,
                                                    &own_site_of(leader->items->site)->route});
    }
}

/* The sites that wait for one busier rank, each too little for a finding of its own. */
struct pool {
    struct waits *sites;
    size_t count, costliest;
    double most_ns, wait_ns, excess_ns;
};

static void add_to_pool(const struct diagnosis *diagnosis, struct pool *pools,
                        const struct waits *site, double cost_ns)
{
    struct lateness lateness = late_ranks_at(diagnosis, site);
    if (!lateness.culprit)
        return;
    struct pool *pool = &pools[lateness.culprit - diagnosis->loads->items];
    if (cost_ns > pool->most_ns) {
        pool->most_ns = cost_ns;
        pool->costliest = pool->count;
        pool->excess_ns = lateness.excess_ns;
    }
    pool->wait_ns += lateness.wait_ns;
    ARENA_APPEND(diagnosis->arena, pool->sites, pool->count, *site);
}

void charge_mpi_waits(struct diagnosis *diagnosis)
{
    diagnosis->own_waits = own_waits_gather(diagnosis);
    const struct waits *all = &diagnosis->own_waits;
    struct pool *pools = arena_array(diagnosis->arena, diagnosis->loads->count, sizeof *pools);
    for (size_t next = 0; pools && next < all->count;) {
        struct waits site = waits_at(all, all->items[next].site);
        double cost_ns = cost_at(diagnosis, &site);
        next += site.count;
        if (cost_ns < diagnosis->least_cost_ns / MOST_POOLED_SITES)
            continue;
        if (cost_ns < diagnosis->least_cost_ns)
            add_to_pool(diagnosis, pools, &site, cost_ns);
        else if (kind_at(&site) != COLLECTIVE_IMBALANCE || !repeats_earlier_delay(diagnosis, &site))
            charge_site(diagnosis, &site, &site);
    }
    for (size_t rank = 0; pools && rank < diagnosis->loads->count; rank++) {
        const struct pool *pool = &pools[rank];
        for (size_t index = 0; pool->excess_ns >= pool->wait_ns / 2 && index < pool->count; index++)
            charge_site(diagnosis, &pool->sites[index], &pool->sites[pool->costliest]);
    }
}
