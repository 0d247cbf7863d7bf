#include "tests/programs/scale/driver.h"

#include "common/base/settings.h"
#include "common/core/process.h"
#include "common/profile/registry.h"
#include "tests/programs/scale/constructed_bins.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct shape shape;
static bool is_huge, has_bins;

void driver_start(int64_t ranks, char **arguments)
{
    const char *paths = getenv("CONSTRUCTED_PATHS");
    shape = (struct shape){ranks, strtol(arguments[0], NULL, 10), strtol(arguments[1], NULL, 10),
                           .paths = paths ? strtol(paths, NULL, 10) : 0};
    is_huge = getenv("CONSTRUCTED_HUGE");
    has_bins = getenv("CONSTRUCTED_BINS");
    settings_load(environ);
}

/* With CONSTRUCTED_HUGE set, times are 10^12 + 1 times as long, and counts and bytes 10^18 + 1
 * times as many. */
static void enlarge(struct profile *profile)
{
    for (int kind = 0; is_huge && kind < ROW_KIND_COUNT; kind++)
        for (size_t position = 0; position < schema_of(kind)->column_count; position++) {
            const struct column *column = &schema_of(kind)->columns[position];
            bool is_time = strstr(column->name, "_ns");
            if (!is_time && column->type != COLUMN_WIDE)
                continue;
            wide_int factor = is_time ? 1000000000001 : 1000000000000000001;
            for (size_t index = 0; index < profile->sets[kind].count; index++) {
                void *row = (void *)profile_row(profile, kind, index);
                if (column_is_known(column, row))
                    column_set_value(column, row, column_value(column, row) * factor);
            }
        }
}

void driver_take_profile(struct profile *profile, int64_t rank)
{
    profile_init(profile);
    constructed_add_rank(profile, &shape, rank);
    if (has_bins)
        constructed_add_bins(profile);
    enlarge(profile);
    profile_normalize(profile);
}

void driver_take_names(struct profile *profile, int64_t rank)
{
    profile_init(profile);
    constructed_add_names(profile, &shape, rank);
    enlarge(profile);
    profile_normalize(profile);
}

void driver_locate(struct profile *profile)
{
    constructed_add_locations(profile, &shape);
    profile_normalize(profile);
}

uint64_t driver_detail_ranks(void)
{
    return setting_number(SETTING_DETAIL_RANKS);
}

int driver_report(struct profile *profile)
{
    constructed_add_frames(profile, &shape);
    driver_locate(profile);
    return process_start() && process_write_report(profile) ? EXIT_SUCCESS : EXIT_FAILURE;
}
