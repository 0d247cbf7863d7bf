#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/rows/fold_rows.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/core/seeded_profile.h"
#include "tests/unit/unit.h"

enum { NAMES = MOST_FOLDED_NAMES + 10 };

/* Each name from `first` on is used once. */
static void take_part(struct profile *profile, int64_t rank, int first)
{
    profile_init(profile);
    profile_add(profile, ROWS_RANKS, &(struct rank_row){.rank = rank, .folded = 1});
    for (int number = first; number < NAMES; number++) {
        char name[16];
        snprintf(name, sizeof name, "%06d", number);
        profile_add(profile, ROWS_MPI_FILES, &(struct mpi_file_row){name, rank, .writes = 1});
    }
    profile_normalize(profile);
}

TEST(names_past_the_cap_share_a_row_however_the_parts_were_capped)
{
    struct profile early, late, part;
    take_part(&early, OTHER_RANKS, 0);
    take_part(&late, OTHER_RANKS, 0);
    take_part(&part, OTHER_RANKS, MOST_FOLDED_NAMES - 1);
    profile_cap_names(&early);
    profile_merge(&early, &part);
    profile_merge(&late, &part);
    profile_cap_names(&early);
    profile_cap_names(&late);
    CU_ASSERT(profiles_are_equal(&early, &late));
    REQUIRE(late.sets[ROWS_MPI_FILES].count == 1 + MOST_FOLDED_NAMES);
    const struct mpi_file_row *files = late.sets[ROWS_MPI_FILES].rows;
    CU_ASSERT(!files[0].path && files[0].writes == 20);
    CU_ASSERT(files[1].writes == 1 && files[MOST_FOLDED_NAMES].writes == 2);
    profile_release(&early);
    profile_release(&late);
    profile_release(&part);
}

TEST(a_job_with_every_ranks_detail_keeps_every_name)
{
    struct profile profile;
    take_part(&profile, 0, 0);
    profile_cap_names(&profile);
    CU_ASSERT_EQUAL(profile.sets[ROWS_MPI_FILES].count, NAMES);
    profile_release(&profile);
}

TEST(only_names_that_grow_with_the_job_lose_their_extremes)
{
    struct profile profile;
    take_part(&profile, OTHER_RANKS, NAMES);
    for (int number = 0; number <= MOST_EXTREME_NAMES; number++) {
        char name[16];
        snprintf(name, sizeof name, "%06d", number);
        for (int by_place = 0; by_place <= 1; by_place++)
            profile_add(&profile, ROWS_EXTREMES,
                        &(struct extreme_row){"mpi_communicators", "time_ns", by_place, name,
                                              .ranks = number});
        profile_add(&profile, ROWS_EXTREMES,
                    &(struct extreme_row){"mpi_calls", "time_ns", 0, name, .ranks = number});
    }
    profile_normalize(&profile);
    profile_cap_names(&profile);
    REQUIRE(profile.sets[ROWS_EXTREMES].count == 3 * MOST_EXTREME_NAMES + 1);
    const struct extreme_row *rows = profile.sets[ROWS_EXTREMES].rows;
    CU_ASSERT_EQUAL(rows[MOST_EXTREME_NAMES].ranks, MOST_EXTREME_NAMES);
    CU_ASSERT_EQUAL(rows[(size_t)3 * MOST_EXTREME_NAMES].ranks, MOST_EXTREME_NAMES - 1);
    profile_release(&profile);
}
