#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/regions/bound.h"
#include "common/sources/regions/rows.h"
#include "tests/unit/core/seeded_profile.h"
#include "tests/unit/unit.h"

enum { RANKS = 3 * MOST_FOLDED_REGIONS / 2, CALLS = 3 };

static int64_t id_of(int64_t parent, const char *name)
{
    return (int64_t)named_path_id(parent == UNKNOWN ? NO_NAMED_REGION : (uint64_t)parent,
                                  hash_bytes(name, strlen(name)));
}

static int64_t visit(struct profile *profile, int64_t rank, int64_t parent, const char *name)
{
    int64_t region = id_of(parent, name);
    profile_add(profile, ROWS_NAMED_REGIONS, &(struct named_region_row){region, parent, name});
    profile_add(profile, ROWS_NAMED_REGION_THREADS,
                &(struct named_region_thread_row){region, UNKNOWN, rank, .calls = CALLS});
    profile_add(profile, ROWS_MPI_CALLS,
                &(struct mpi_call_row){"MPI_Send", .rank = rank, .named_region = region});
    return region;
}

/* Each has "solve > level 2", and "solve > rank N > pack". */
static void take_part(struct profile *profile, int64_t rank, int first, int end)
{
    profile_init(profile);
    profile_add(profile, ROWS_RANKS, &(struct rank_row){.rank = rank, .folded = end - first});
    for (int number = first; number < end; number++) {
        char name[32];
        snprintf(name, sizeof name, "rank %d", number);
        int64_t solve = visit(profile, rank, UNKNOWN, "solve");
        visit(profile, rank, solve, "level 2");
        visit(profile, rank, visit(profile, rank, solve, name), "pack");
    }
    profile_normalize(profile);
}

static wide_int calls_of(const struct profile *profile, int64_t region)
{
    wide_int calls = 0;
    FOR_EACH_ROW (named_region_thread_row, row, profile, ROWS_NAMED_REGION_THREADS)
        calls += region == UNKNOWN || row->region == region ? row->calls : 0;
    return calls;
}

TEST(regions_named_after_ranks_share_one_however_the_parts_were_bounded)
{
    struct profile whole, early, part;
    take_part(&whole, OTHER_RANKS, 0, RANKS);
    take_part(&early, OTHER_RANKS, 0, RANKS / 2);
    take_part(&part, OTHER_RANKS, RANKS / 2, RANKS);
    profile_cap_names(&whole);
    profile_cap_names(&early);
    profile_cap_names(&part);
    profile_merge(&early, &part);
    profile_cap_names(&early);
    CU_ASSERT(profiles_are_equal(&whole, &early));

    int64_t solve = id_of(UNKNOWN, "solve");
    CU_ASSERT(calls_of(&whole, UNKNOWN) == (wide_int)4 * CALLS * RANKS);
    CU_ASSERT(calls_of(&whole, id_of(solve, "level 2")) == (wide_int)CALLS * RANKS);
    CU_ASSERT(calls_of(&whole, id_of(id_of(solve, "rank 999"), "pack")) == CALLS);
    CU_ASSERT(calls_of(&whole, id_of(solve, OTHER_REGIONS)) > 0);
    CU_ASSERT(whole.sets[ROWS_MPI_CALLS].count <= 2 * MOST_FOLDED_REGIONS + 1);
    FOR_EACH_ROW (mpi_call_row, site, &whole, ROWS_MPI_CALLS)
        REQUIRE(profile_find(&whole, ROWS_NAMED_REGIONS,
                             &(struct named_region_row){.region = site->named_region}));
    profile_release(&whole);
    profile_release(&early);
    profile_release(&part);
}

TEST(a_job_with_every_ranks_detail_keeps_every_region_and_its_places_none)
{
    struct profile profile, places;
    take_part(&profile, 0, 0, MOST_FOLDED_REGIONS);
    profile_cap_names(&profile);
    CU_ASSERT_EQUAL(profile.sets[ROWS_NAMED_REGIONS].count, 2 + 2 * MOST_FOLDED_REGIONS);
    profile_init(&places);
    profile_add_places(&places, &profile);
    CU_ASSERT_EQUAL(places.sets[ROWS_MPI_CALLS].count, 1);
    profile_release(&places);
    profile_release(&profile);
}
