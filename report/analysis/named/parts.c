#include "report/analysis/named/parts.h"

#include "common/sources/openmp/rows.h"
#include "common/sources/samples/stacks.h"
#include "report/analysis/mpi_calls.h"
#include "report/base/figures.h"

struct gathering {
    const struct region_tree *tree;
    struct catalogue parts;
};

static void add_part(struct gathering *gathering, int64_t region, struct region_part part)
{
    FOR_EACH_NAME_AROUND (node, gathering->tree, region) {
        struct region_part *sum = catalogue_item(
            &gathering->parts, &(struct region_part){node->summary, part.name, part.place,
                                                     part.function, .kind = part.kind});
        if (!sum)
            return;
        figure_add(&sum->count, part.count);
        figure_add(&sum->time_ns, part.time_ns);
        figure_add(&sum->wait_ns, part.wait_ns);
        figure_add(&sum->bytes_sent, part.bytes_sent);
        figure_add(&sum->bytes_received, part.bytes_received);
        sum->estimated |= part.estimated;
    }
}

static void gather_sites(struct gathering *gathering, const struct profile *profile)
{
    FOR_EACH_ROW (mpi_call_row, row, profile, ROWS_MPI_CALLS)
        if (!mpi_function_is_outside_run(row->name))
            add_part(gathering, row->named_region,
                     (struct region_part){.name = row->name,
                                          .place = place_of(profile, row->module, row->offset),
                                          .kind = PART_MPI_SITE,
                                          .count = row->calls,
                                          .time_ns = row->time_ns,
                                          .wait_ns = UNKNOWN,
                                          .bytes_sent = row->bytes_sent,
                                          .bytes_received = row->bytes_received,
                                          .estimated = row->timed_calls < row->calls});
}

static void gather_constructs(struct gathering *gathering, const struct profile *profile)
{
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS)
        if (row->before_init != 1)
            add_part(gathering, row->named_region,
                     (struct region_part){.name = row->kind,
                                          .place = place_of(profile, row->module, row->offset),
                                          .kind = PART_CONSTRUCT,
                                          .count = row->count,
                                          .time_ns = row->time_ns,
                                          .wait_ns = row->wait_ns,
                                          .estimated = row->estimated == 1});
}

static void gather_functions(struct gathering *gathering, const struct code *code)
{
    const struct stack_row *stacks = code->profile->sets[ROWS_STACKS].rows;
    FOR_EACH_ROW (sample_row, row, gathering->tree->profile, ROWS_SAMPLES) {
        if (state_named(row->state) != SAMPLE_USEFUL || !(row->samples || row->time_ns))
            continue;
        const struct stack_row *stack = stack_find(code->profile, row->stack);
        const struct call_path *path = stack ? code->stack_paths[stack - stacks] : NULL;
        add_part(gathering, row->named_region,
                 (struct region_part){.place = UNKNOWN_PLACE,
                                      .function = path ? path->line->function : NULL,
                                      .kind = PART_FUNCTION,
                                      .count = row->samples,
                                      .time_ns = row->time_ns,
                                      .wait_ns = UNKNOWN});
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
    struct gathering gathering = {tree, CATALOGUE_OF(struct region_part, kind, arena)};
    gather_sites(&gathering, tree->profile);
    gather_constructs(&gathering, tree->profile);
    gather_functions(&gathering, code);
    catalogue_close(&gathering.parts, part_order);

    struct region_part **parts = (struct region_part **)gathering.parts.items;
    for (size_t index = 0; index < gathering.parts.count; index++) {
        struct region_parts *list = &parts[index]->region->parts[parts[index]->kind];
        if (list->count++ == 0)
            list->items = &parts[index];
    }
}
