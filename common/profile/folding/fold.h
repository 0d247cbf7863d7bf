/* Keeps a large job's profile small. The listed ranks keep their rows, and all others become one,
 * OTHER_RANKS. Folding commutes with merging, so each rank folds its own part before the merge. */
#ifndef MPIPROF_PROFILE_FOLD_H
#define MPIPROF_PROFILE_FOLD_H

#include "common/profile/folding/outliers.h"
#include "common/profile/rows/job_rows.h"

/* Gives the rows of unlisted ranks to OTHER_RANKS, and leaves them to be normalized. Their other
 * keys stay, so the folded ranks keep their regions, states and time bins. */
void row_set_fold(struct row_set *set, const struct schema *schema,
                  const struct listed_ranks *listed) CORE_SYMBOL(row_set_fold);

/* Adds to `places` the modules, and the rows whose lines folding needs to know. Those belong to
 * OTHER_RANKS and to no region, so that a whole job's merge into few. Leaves `places` normalized.
 */
void profile_add_places(struct profile *places, const struct profile *profile)
    CORE_SYMBOL(profile_add_places);

/* Takes a normalized profile that is not folded, and leaves it normalized. `located` has the
 * locations of its places, and is the same for every part of a job. */
void profile_fold_unlisted(struct profile *profile, const struct listed_ranks *listed,
                           const struct profile *located) CORE_SYMBOL(profile_fold_unlisted);

enum { MOST_FOLDED_NAMES = 1 << 16, MOST_EXTREME_NAMES = 1 << 12 };

/* Files and communicators may be named after ranks, so that their tables grow with the job even
 * when folded. In a normalized profile that is folded, this keeps the names that sort first, and
 * merges the rows of the others into the row with no name. Fewer names keep their rows of extremes,
 * which no report shows. A name that is kept for the whole job is kept in each part, so parts may
 * be capped on their way up. It also applies the sources' own bounds, to any profile. */
void profile_cap_names(struct profile *profile) CORE_SYMBOL(profile_cap_names);

/* How many ranks of a normalized profile are folded. */
static inline int64_t profile_folded_ranks(const struct profile *profile)
{
    size_t count = profile->sets[ROWS_RANKS].count;
    const struct rank_row *last = count ? profile_row(profile, ROWS_RANKS, count - 1) : NULL;
    return last && last->rank == OTHER_RANKS ? last->folded : 0;
}

/* How many ranks it has data of, listed or folded. */
static inline int64_t profile_rank_count(const struct profile *profile)
{
    int64_t folded = profile_folded_ranks(profile);
    wide_int count = numbers_sum((int64_t)profile->sets[ROWS_RANKS].count - (folded != 0), folded);
    return count < INT64_MAX ? (int64_t)count : INT64_MAX;
}

static inline int64_t profile_rank_weight(const struct profile *profile, int64_t rank)
{
    return rank == OTHER_RANKS ? profile_folded_ranks(profile) : 1;
}

#endif
