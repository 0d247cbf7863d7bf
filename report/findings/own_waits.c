#include "report/findings/own_waits.h"

/* A site's other routes stay together, at the site. */
enum { MOST_ROUTES = 16 };

struct builder {
    const struct diagnosis *diagnosis;
    struct catalogue sites;
    struct waits waits;
};

/* One rank's waits at a site, and how they divide among its routes. The last is the site's own. */
struct rank_part {
    struct waits waits;
    double time_ns[MOST_ROUTES + 1];
    double share[MOST_ROUTES + 1];
};

struct division {
    const struct group_key *site;
    struct routes routes;
    struct rank_part *ranks;
    size_t rank_count;
};

static void list_ranks(const struct waits *site, struct division *division, struct arena *arena)
{
    for (struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        if (wait == site->items || wait->load != wait[-1].load)
            ARENA_APPEND(arena, division->ranks, division->rank_count,
                         (struct rank_part){.waits = {wait, 0}});
        if (division->rank_count)
            division->ranks[division->rank_count - 1].waits.count++;
    }
}

/* The times are of one rank, also where the load stands for many. */
static void time_routes(const struct diagnosis *diagnosis, const struct division *division,
                        struct rank_part *rank, struct arena *arena)
{
    const struct load *load = rank->waits.items->load;
    struct routes own = routes_to_site(&diagnosis->analysis->routes, SITE_MPI, division->site,
                                       load->row->rank, arena);
    for (size_t index = 0; index < own.count; index++)
        rank->time_ns[routes_find(&division->routes, &own.items[index])] +=
            (double)own.items[index].time_ns / load->ranks;
}

/* What every rank spends on a route is more likely transfer, so waiting goes by the time beyond
 * that, where there is enough of it. */
static void share_out(const struct division *division, const double *least_ns,
                      struct rank_part *rank)
{
    size_t count = division->routes.count;
    double wait_ns = 0, time_ns = 0, excess_ns = 0, listed = 0;
    for (size_t index = 0; index < rank->waits.count; index++)
        wait_ns += rank->waits.items[index].wait_ns / rank->waits.items->load->ranks;
    for (size_t route = 0; route <= count; route++) {
        time_ns += rank->time_ns[route];
        excess_ns += rank->time_ns[route] - least_ns[route];
    }
    for (size_t route = 0; route < count; route++) {
        if (excess_ns > wait_ns / 2)
            rank->share[route] = (rank->time_ns[route] - least_ns[route]) / excess_ns;
        else if (time_ns > 0)
            rank->share[route] = rank->time_ns[route] / time_ns;
        else
            rank->share[route] = division->routes.items[route].share;
        listed += rank->share[route];
    }
    rank->share[count] = listed < 1 - 1e-9 ? 1 - listed : 0;
}

static double cost_of_route(const struct diagnosis *diagnosis, const struct division *division,
                            size_t route)
{
    double cost_ns = 0;
    for (const struct rank_part *rank = division->ranks;
         rank < division->ranks + division->rank_count; rank++)
        for (size_t index = 0; index < rank->waits.count; index++)
            cost_ns +=
                rank->share[route] * wait_thread_cost_ns(diagnosis, &rank->waits.items[index]);
    return cost_ns;
}

static struct own_site *site_for(struct builder *builder, const char *call,
                                 const struct route *route, double cost_ns)
{
    const struct code_function *entry = route->entry;
    const char *name = !entry ? call : entry->name ? entry->name : entry->module_name;
    struct own_site *site = catalogue_item(
        &builder->sites, &(struct own_site){{name, UNKNOWN, route_place(route)}, *route, call, 0});
    if (site && cost_ns > site->call_ns)
        *site = (struct own_site){site->key, *route, call, cost_ns};
    return site;
}

/* A part of nothing is kept too: it shows that the rank is a member of the collective. */
static void add_part(struct builder *builder, const struct own_site *site, struct wait wait,
                     double share)
{
    struct arena *arena = builder->diagnosis->arena;
    struct mpi_wait_row *row = share < 1 ? arena_array(arena, 1, sizeof *row) : NULL;
    if (row) {
        *row = *wait.row;
        row->time_ns = figure_of(share * (double)row->time_ns);
        row->between_ns = figure_of(share * (double)row->between_ns);
        wait.row = row;
    }
    wait.site = &site->key;
    wait.wait_ns *= share;
    ARENA_APPEND_UNSHARED(arena, builder->waits.items, builder->waits.count, wait);
}

static void add_route(struct builder *builder, const struct division *division, size_t index)
{
    double cost_ns = cost_of_route(builder->diagnosis, division, index);
    struct route route = index < division->routes.count ? division->routes.items[index]
                                                        : route_straight_to(division->site->place);
    /* Callers that are each too small for a finding may still make one together. */
    if (route.is_by_caller && cost_ns < builder->diagnosis->least_cost_ns)
        route = route_straight_to(route.line);
    const struct own_site *site =
        cost_ns > 0 ? site_for(builder, division->site->name, &route, cost_ns) : NULL;
    for (const struct rank_part *rank = division->ranks;
         site && rank < division->ranks + division->rank_count; rank++)
        for (size_t wait = 0; wait < rank->waits.count; wait++)
            add_part(builder, site, rank->waits.items[wait], rank->share[index]);
}

static void add_site(struct builder *builder, const struct waits *site)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    struct arena scratch = {0};
    struct division division = {.site = site->items->site};
    division.routes =
        routes_to_site(&diagnosis->analysis->routes, SITE_MPI, division.site, UNKNOWN, &scratch);
    bool has_several = division.routes.count > 1;
    division.routes.count = min_u64(division.routes.count, MOST_ROUTES);
    list_ranks(site, &division, &scratch);
    double least_ns[MOST_ROUTES + 1] = {0};
    for (size_t rank = 0; has_several && rank < division.rank_count; rank++) {
        time_routes(diagnosis, &division, &division.ranks[rank], &scratch);
        for (size_t route = 0; route <= division.routes.count; route++)
            least_ns[route] =
                fmin(rank ? least_ns[route] : INFINITY, division.ranks[rank].time_ns[route]);
    }
    for (size_t rank = 0; rank < division.rank_count; rank++)
        share_out(&division, least_ns, &division.ranks[rank]);
    for (size_t route = 0; route <= division.routes.count; route++)
        add_route(builder, &division, route);
    diagnosis->arena->out_of_memory |= scratch.out_of_memory;
    arena_release(&scratch);
}

struct waits own_waits_gather(const struct diagnosis *diagnosis)
{
    const struct waits *all = &diagnosis->analysis->waits;
    struct builder builder = {diagnosis,
                              .sites = CATALOGUE_OF(struct own_site, route, diagnosis->arena)};
    for (size_t next = 0; next < all->count;) {
        struct waits site = waits_at(all, all->items[next].site);
        if (!diagnosis->is_charged[next])
            add_site(&builder, &site);
        next += site.count;
    }
    catalogue_close(&builder.sites, NULL);
    waits_sort(&builder.waits);
    return builder.waits;
}

struct phrase phrase_own_site(const struct group_key *site, bool goes_on)
{
    return phrase_route(own_site_of(site)->call, &own_site_of(site)->route, goes_on);
}
