#include "report/base/place.h"

#include "common/base/text.h"
#include "report/base/figures.h"

struct source_place place_of(const struct profile *profile, const char *module, int64_t offset)
{
    struct source_place place = UNKNOWN_PLACE;
    if (!module || offset == UNKNOWN)
        return place;
    const struct location_row *location = profile_find(
        profile, ROWS_LOCATIONS, &(struct location_row){.module = module, .offset = offset});
    if (location)
        place.function = location->function;
    if (location_has_line(location)) {
        place.file = location->file;
        place.line = location->line;
        return place;
    }
    const struct module_row *listed =
        profile_find(profile, ROWS_MODULES, &(struct module_row){.module = module});
    place.module = module;
    place.module_name = text_base_name(listed ? listed->path : module);
    place.offset = offset;
    place.under = location && !place.function ? location->under : NULL;
    return place;
}

bool is_shared_library(const char *path)
{
    const char *ending = strstr(text_base_name(path), ".so");
    while (ending && ending[3] && ending[3] != '.')
        ending = strstr(ending + 1, ".so");
    return ending != NULL;
}

int place_order(const struct source_place *a, const struct source_place *b)
{
    int order = name_order(a->file, b->file);
    if (!order)
        order = figure_order(a->line, b->line);
    if (!order)
        order = name_order(a->function, b->function);
    if (!order)
        order = name_order(a->module, b->module);
    if (!order)
        order = figure_order(a->offset, b->offset);
    return order ? order : name_order(a->under, b->under);
}

const struct frame_row *frames_find(const struct profile *profile, const char *module,
                                    int64_t offset, size_t *count)
{
    const struct frame_row *all = profile->sets[ROWS_FRAMES].rows;
    const struct frame_row *first =
        profile_find(profile, ROWS_FRAMES, &(struct frame_row){.module = module, .offset = offset});
    size_t left = first ? profile->sets[ROWS_FRAMES].count - (size_t)(first - all) : 0;
    *count = 0;
    while (*count < left && first[*count].module == first->module && first[*count].offset == offset)
        ++*count;
    return first;
}
