#include "report/analysis/openmp_nesting.h"

#include "report/base/catalogue.h"
#include "report/base/figures.h"

/* Bounds the recursion for a profile that no program could have made. */
enum { MOST_DEPTH = 256 };

struct edge {
    int64_t in_region;
    struct source_place region;
    struct nested_construct construct; /* its key is part of the edge's */
    bool listed;
};

struct edges {
    struct edge *items;
    size_t count;
};

static int region_order(const struct edge *a, const struct edge *b)
{
    int order = figure_order(a->in_region, b->in_region);
    return order ? order : place_order(&a->region, &b->region);
}

static int by_region_and_time(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    int order = region_order(a, b);
    if (!order)
        order = figure_order(b->construct.figures.sum.time_ns, a->construct.figures.sum.time_ns);
    return order ? order : group_key_order(a->construct.key, b->construct.key);
}

static void add_edges(struct catalogue *edges, const struct profile *profile,
                      const struct group *group)
{
    for (size_t member = 0; member < group->count; member++) {
        const struct construct_row *row = group->members[member].row;
        struct edge example = {row->in_region == 1, UNKNOWN_PLACE, {.key = group->key}, false};
        if (example.in_region)
            example.region = place_of(profile, row->region_module, row->region_offset);
        struct edge *edge = catalogue_item(edges, &example);
        if (edge)
            construct_figures_add(&edge->construct.figures, row);
    }
}

/* The first edge that is not before the region's. */
static size_t first_edge_of(const struct edges *edges, const struct edge *region)
{
    size_t low = 0;
    for (size_t high = edges->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (region_order(&edges->items[middle], region) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns false if the region's contents were listed before. */
static bool list_contents(struct nesting *nesting, const struct edges *edges,
                          const struct edge *region, size_t depth)
{
    for (size_t index = first_edge_of(edges, region);
         index < edges->count && region_order(&edges->items[index], region) == 0; index++) {
        struct edge *edge = &edges->items[index];
        if (edge->listed)
            return false;
        edge->listed = true;
        struct nested_construct *nested = &nesting->items[nesting->count++];
        *nested = edge->construct;
        nested->depth = depth;
        if (construct_is_region(nested->key->name) && depth < MOST_DEPTH)
            nested->repeated = !list_contents(
                nesting, edges, &(struct edge){true, .region = nested->key->place}, depth + 1);
    }
    return true;
}

struct nesting nesting_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups groups = groups_gather(profile, (struct grouping){ROWS_CONSTRUCTS, true}, arena);
    struct catalogue found = CATALOGUE_OF(struct edge, construct.figures, arena);
    for (size_t index = 0; index < groups.count; index++)
        add_edges(&found, profile, &groups.items[index]);
    struct edges edges = {catalogue_close_to_array(&found, by_region_and_time), found.count};
    struct nesting nesting = {arena_array(arena, edges.count, sizeof *nesting.items), 0};
    if (edges.items && nesting.items)
        list_contents(&nesting, &edges, &(struct edge){false, .region = UNKNOWN_PLACE}, 0);
    return nesting;
}
