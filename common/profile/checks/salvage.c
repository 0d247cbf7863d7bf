#include "common/profile/checks/salvage.h"

#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"

#include <stdlib.h>
#include <string.h>

/* Enough to single out a dozen faults in each table. Past it, suspect runs of rows go whole. */
enum { CHECKS_PER_TABLE = 256 };

static bool passes(const struct profile *profile)
{
    char problem[256];
    return profile_check(profile, problem, sizeof problem);
}

/* Tries longer runs of rows while they pass, and shorter ones after one fails. */
static void restore_sound_rows(struct profile *profile, enum row_kind kind, size_t count)
{
    struct row_set *set = &profile->sets[kind];
    size_t row_bytes = schema_of(kind)->row_bytes;
    char *unchecked = malloc(count * row_bytes);
    if (!unchecked)
        return;
    memcpy(unchecked, set->rows, count * row_bytes);
    size_t next = 0, run = count;
    for (int checks = 1; next < count; checks++) {
        run = checks > CHECKS_PER_TABLE ? count - next : min_u64(run, count - next);
        memcpy((char *)set->rows + set->count * row_bytes, unchecked + next * row_bytes,
               run * row_bytes);
        set->count += run;
        if (passes(profile)) {
            next += run;
            run *= 2;
            continue;
        }
        set->count -= run;
        if (run == 1 || checks > CHECKS_PER_TABLE)
            next += run;
        run = (run + 1) / 2;
    }
    free(unchecked);
}

bool profile_drop_faulty_rows(struct profile *profile)
{
    profile_normalize(profile);
    if (passes(profile))
        return false;
    size_t counts[ROW_KIND_COUNT] = {0};
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (kind != ROWS_JOB && kind != ROWS_RANKS) {
            counts[kind] = profile->sets[kind].count;
            profile->sets[kind].count = 0;
        }
    /* A table refers only to those before it. */
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (counts[kind])
            restore_sound_rows(profile, kind, counts[kind]);
    return true;
}
