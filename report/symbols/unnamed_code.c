#include "report/symbols/unnamed_code.h"

#include "common/base/system_library.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/openmp/rows.h"
#include "report/base/region_frame.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 64 };

static const struct location_row *location_at(const struct profile *profile, const char *module,
                                              int64_t offset)
{
    return module ? profile_find(profile, ROWS_LOCATIONS,
                                 &(struct location_row){.module = module, .offset = offset})
                  : NULL;
}

/* The C library starts every thread, which says nothing of the code that follows. */
static const char *nearest_name(const struct profile *profile, int64_t stack)
{
    const struct stack_row *row = stack_find(profile, stack);
    for (int step = 0; row && step < MOST_STEPS; step++, row = stack_find(profile, row->caller)) {
        const struct location_row *location = location_at(profile, row->module, row->offset);
        if (!location || !location->function)
            continue;
        const struct module_row *module =
            profile_find(profile, ROWS_MODULES, &(struct module_row){.module = row->module});
        if (module && !is_system_library(module->path) && strcmp(location->function, "_start") != 0)
            return location->function;
    }
    return NULL;
}

/* `longest_ns` has an item for each location. */
static void offer(struct profile *profile, wide_int *longest_ns, const char *module, int64_t offset,
                  int64_t stack, wide_int time_ns)
{
    struct location_row *all = profile->sets[ROWS_LOCATIONS].rows;
    const struct location_row *location = location_at(profile, module, offset);
    if (!location || location->function ||
        (location->under && time_ns <= longest_ns[location - all]))
        return;
    const char *name = nearest_name(profile, stack);
    if (name) {
        all[location - all].under = name;
        longest_ns[location - all] = time_ns;
    }
}

static void name_after_regions(struct profile *profile)
{
    struct location_row *all = profile->sets[ROWS_LOCATIONS].rows;
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS) {
        const struct location_row *own = location_at(profile, row->module, row->offset);
        const struct location_row *region =
            location_at(profile, row->region_module, row->region_offset);
        if (own && region && !own->function && !own->under)
            all[own - all].under = region->function ? region->function : region->under;
    }
}

void unnamed_code_add_callers(struct profile *profile)
{
    wide_int *longest_ns = calloc(profile->sets[ROWS_LOCATIONS].count + 1, sizeof *longest_ns);
    if (!longest_ns)
        return;
    FOR_EACH_ROW (caller_row, row, profile, ROWS_MPI_CALLERS)
        offer(profile, longest_ns, row->module, row->offset, row->stack, row->time_ns);
    FOR_EACH_ROW (caller_row, row, profile, ROWS_IO_CALLERS)
        offer(profile, longest_ns, row->module, row->offset, row->stack, row->time_ns);
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES) {
        const struct location_row *region =
            location_at(profile, row->region_module, row->region_offset);
        const struct stack_row *frame =
            region && !region->function ? region_frame_of(profile, row) : NULL;
        if (frame)
            offer(profile, longest_ns, row->region_module, row->region_offset, frame->stack,
                  row->time_ns);
    }
    FOR_EACH_ROW (stack_row, row, profile, ROWS_STACKS)
        offer(profile, longest_ns, row->module, row->offset, row->caller, 0);
    free(longest_ns);
    name_after_regions(profile);
}
