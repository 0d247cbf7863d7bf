#include "tests/programs/scale/driver.h"

#include "common/base/settings.h"
#include "common/runtime/process.h"

#include <stdlib.h>
#include <unistd.h>

static struct shape shape;

void driver_start(int64_t ranks, char **arguments)
{
    shape =
        (struct shape){ranks, strtol(arguments[0], NULL, 10), strtol(arguments[1], NULL, 10), 0};
    settings_load(environ);
}

void driver_take_profile(struct profile *profile, int64_t rank)
{
    profile_init(profile);
    constructed_add_rank(profile, &shape, rank);
    profile_normalize(profile);
}

void driver_take_threads(struct profile *profile, int64_t rank)
{
    profile_init(profile);
    constructed_add_threads(profile, &shape, rank);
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
