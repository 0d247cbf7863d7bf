#include "report/analysis/samples/regions.h"

static void add_sample(struct catalogue *regions, const struct profile *profile,
                       const struct sample *sample)
{
    struct hot_region *region = catalogue_item(
        regions, &(struct hot_region){.place = place_of(profile, sample->row->region_module,
                                                        sample->row->region_offset)});
    struct sample *items = region ? arena_extend(regions->arena, region->samples.items,
                                                 region->samples.count, sizeof *items)
                                  : NULL;
    if (!items)
        return;
    items[region->samples.count++] = *sample;
    region->samples.items = items;
    sample_figures_add(&region->useful, sample_figures_of(sample));
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_region *a = left, *b = right;
    int order = sample_figures_order(&a->useful, &b->useful);
    return order ? order : place_order(&a->place, &b->place);
}

struct hot_regions hot_regions_analyse(const struct hot_input *input, struct arena *arena)
{
    struct catalogue regions = CATALOGUE_OF(struct hot_region, useful, arena);
    for (size_t index = 0; index < input->samples.count; index++) {
        const struct sample *sample = &input->samples.items[index];
        if (sample->state == SAMPLE_USEFUL && sample->row->region_module)
            add_sample(&regions, input->profile, sample);
    }
    catalogue_close(&regions, hottest_first);
    for (size_t index = 0; index < regions.count; index++) {
        struct hot_region *region = regions.items[index];
        struct hot_input inside = *input;
        inside.samples = region->samples;
        region->lines = hotspots_list(BY_LINE_AND_CALLER, &inside, arena);
    }
    return (struct hot_regions){(struct hot_region **)regions.items, regions.count};
}
