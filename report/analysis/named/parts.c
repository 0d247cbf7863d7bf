#include "report/analysis/named/parts.h"

#include "report/analysis/mpi_calls.h"
#include "report/base/figures.h"

/* `part` has the row's keys, kind and time. */
static void add_part(struct catalogue *parts, const struct region_tree *tree, int64_t region,
                     struct region_part part, const void *row)
{
    static const enum row_kind row_kinds[PART_KIND_COUNT] = {[PART_MPI_SITE] = ROWS_MPI_CALLS,
                                                             [PART_CONSTRUCT] = ROWS_CONSTRUCTS,
                                                             [PART_FUNCTION] = ROWS_SAMPLES};
    FOR_EACH_NAME_AROUND (node, tree, region) {
        struct region_part *sum =
            catalogue_item(parts, &(struct region_part){node->summary, part.name, part.place,
                                                        part.function, .kind = part.kind});
        if (!sum)
            return;
        figure_add(&sum->time_ns, part.time_ns);
        row_accumulate(tree->profile->schemas[row_kinds[part.kind]], &sum->sum, row);
    }
}

static void gather_parts(struct catalogue *parts, const struct region_tree *tree,
                         const struct code *code)
{
    const struct profile *profile = tree->profile;
    FOR_EACH_ROW (mpi_call_row, row, profile, ROWS_MPI_CALLS)
        if (!mpi_function_is_outside_run(row->name))
            add_part(parts, tree, row->named_region,
                     (struct region_part){NULL, row->name,
                                          place_of(profile, row->module, row->offset), NULL,
                                          PART_MPI_SITE, .time_ns = row->time_ns},
                     row);
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS)
        if (row->before_init != 1)
            add_part(parts, tree, row->named_region,
                     (struct region_part){NULL, row->kind,
                                          place_of(profile, row->module, row->offset), NULL,
                                          PART_CONSTRUCT, .time_ns = row->time_ns},
                     row);
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES) {
        if (state_named(row->state) != SAMPLE_USEFUL || !(row->samples || row->time_ns))
            continue;
        const struct call_path *path = code_listed_path(code, row->stack);
        add_part(parts, tree, row->named_region,
                 (struct region_part){NULL, NULL, UNKNOWN_PLACE, path ? path->line->function : NULL,
                                      PART_FUNCTION, .time_ns = row->time_ns},
                 row);
    }
}

static int part_order(const void *left, const void *right)
{
    const struct region_part *a = left, *b = right;
    int order = name_order(a->region->name, b->region->name);
    order = order ? order : figure_order(a->kind, b->kind);
    order = order ? order : figure_order(b->time_ns, a->time_ns);
    order = order ? order : name_order(a->name, b->name);
    order = order ? order : place_order(&a->place, &b->place);
    return order ? order : code_function_order(a->function, b->function);
}

void region_parts_analyse(const struct region_tree *tree, const struct code *code,
                          struct arena *arena)
{
    if (tree->count == 0)
        return;
    struct catalogue all = CATALOGUE_OF(struct region_part, kind, arena);
    gather_parts(&all, tree, code);
    catalogue_close(&all, part_order);

    struct region_part **parts = (struct region_part **)all.items;
    for (size_t index = 0; index < all.count; index++) {
        struct region_parts *list = &parts[index]->region->parts[parts[index]->kind];
        if (list->count++ == 0)
            list->items = &parts[index];
    }
}
