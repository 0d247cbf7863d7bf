#include "common/profile/checks/invariants.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/rows/fold_rows.h"
#include "common/sources/mpi/rows.h"
#include "tests/programs/scale/constructed.h"
#include "tests/unit/core/isolated.h"
#include "tests/unit/core/seeded_profile.h"

enum { MOST_RANKS = 90 };

static void take_rank(struct profile *profile, const struct shape *shape, int64_t rank)
{
    profile_init(profile);
    constructed_add_rank(profile, shape, rank);
    profile_normalize(profile);
}

static void take_job(struct profile *profile, const struct shape *shape)
{
    profile_init(profile);
    for (int64_t rank = 0; rank < shape->ranks; rank++)
        constructed_add_rank(profile, shape, rank);
    constructed_add_locations(profile, shape);
    profile_normalize(profile);
}

/* Merges two parts drawn at random until one is left, which is the first. */
#define MERGE_AT_RANDOM(parts, count, seed, merge)                                                 \
    for (uint32_t left = (count); left > 1; left--) {                                              \
        uint32_t drawn = seeded_below(seed, left);                                                 \
        __auto_type part = (parts)[drawn];                                                         \
        (parts)[drawn] = (parts)[left - 1];                                                        \
        merge(&(parts)[seeded_below(seed, left - 1)], &part);                                      \
    }

static void merge_and_release(struct profile *into, struct profile *other)
{
    profile_merge(into, other);
    profile_release(other);
}

TEST(parts_folded_apart_and_merged_in_any_order_equal_the_whole_folded)
{
    for (uint64_t run = 0; run < 12; run++) {
        uint64_t seed = run;
        struct shape shape = {40 + seeded_below(&seed, MOST_RANKS - 40), 2, 17, (int64_t)run, 0};
        uint64_t detail_ranks = seeded_below(&seed, 40);
        struct profile whole, parts[MOST_RANKS];
        static struct outliers outliers[MOST_RANKS];
        memset(outliers, 0, sizeof outliers);
        take_job(&whole, &shape);
        for (int64_t rank = 0; rank < shape.ranks; rank++) {
            take_rank(&parts[rank], &shape, rank);
            outliers_add(&outliers[rank], &parts[rank]);
        }
        MERGE_AT_RANDOM(outliers, shape.ranks, &seed, outliers_merge)
        struct listed_ranks listed = outliers_list(&outliers[0], detail_ranks);
        for (int64_t rank = 0; rank < shape.ranks; rank++)
            profile_fold_unlisted(&parts[rank], &listed, &whole);
        MERGE_AT_RANDOM(parts, shape.ranks, &seed, merge_and_release)
        constructed_add_locations(&parts[0], &shape);
        profile_normalize(&parts[0]);

        profile_fold(&whole, detail_ranks);
        char problem[256];
        CU_ASSERT(profile_check(&whole, problem, sizeof problem));
        CU_ASSERT(listed.count > 0 &&
                  (uint64_t)listed.count <= max_u64(detail_ranks, OUTLIER_ENDS));
        CU_ASSERT_EQUAL(profile_folded_ranks(&whole), shape.ranks - listed.count);
        CU_ASSERT(profiles_are_equal(&whole, &parts[0]));
        profile_release(&whole);
        profile_release(&parts[0]);
    }
}

static wide_int column_total(const struct profile *profile, enum row_kind kind,
                             const struct column *column)
{
    wide_int total = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++)
        total = numbers_sum(total, column_value(column, profile_row(profile, kind, index)));
    return total < column_limit(column) ? total : column_limit(column);
}

TEST(folding_changes_no_total_of_any_table)
{
    static const struct listed_ranks only_rank_5 = {.count = 1, .ranks = {5}};
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct profile whole, folded;
        seeded_profile(&whole, seed);
        seeded_profile(&folded, seed);
        profile_fold_unlisted(&folded, &only_rank_5, &whole);
        for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
            const struct schema *schema = schema_of(kind);
            for (size_t index = 0; index < schema->column_count; index++) {
                const struct column *column = &schema->columns[index];
                if (column->rule == MERGE_SUM && kind != ROWS_FOLDED && kind != ROWS_EXTREMES &&
                    kind != ROWS_TIMELINE_EXTREMES && strcmp(column->name, "folded") != 0)
                    CU_ASSERT_EQUAL(column_total(&folded, kind, column),
                                    column_total(&whole, kind, column));
            }
        }
        profile_release(&whole);
        profile_release(&folded);
    }
}

TEST(a_listed_rank_keeps_its_rows_and_the_folded_ones_lose_their_identity)
{
    struct shape shape = {60, 2, 4, 0, 0};
    struct profile whole, folded;
    take_job(&whole, &shape);
    take_job(&folded, &shape);
    profile_fold(&folded, 0);
    int straggler_rows = 0;
    FOR_EACH_ROW (mpi_call_row, call, &folded, ROWS_MPI_CALLS) {
        const struct mpi_call_row *before = profile_find(&whole, ROWS_MPI_CALLS, call);
        CU_ASSERT(call->rank == OTHER_RANKS || (before && before->time_ns == call->time_ns));
        straggler_rows += call->rank == 40;
    }
    CU_ASSERT_EQUAL(straggler_rows, 4);
    const struct rank_row *other =
        profile_find(&folded, ROWS_RANKS, &(struct rank_row){.rank = OTHER_RANKS});
    CU_ASSERT(other && !other->host && !other->command && other->pid == UNKNOWN);
    profile_release(&whole);
    profile_release(&folded);
}

TEST(an_extreme_keeps_its_own_rank_and_the_lowest_on_a_tie)
{
    static const struct extreme_row rows[] = {
        {"t", "c", .ranks = 1, .min = 5, .min_rank = 9, .max = 5, .max_rank = 9},
        {"t", "c", .ranks = 1, .min = 7, .min_rank = 3, .max = 7, .max_rank = 3},
        {"t", "c", .ranks = 1, .min = 5, .min_rank = 4, .max = 5, .max_rank = 4},
        {"t", "c", .ranks = 1, .min = 6, .min_rank = 1, .max = 6, .max_rank = 1},
    };
    struct profile profile;
    profile_init(&profile);
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        profile_add(&profile, ROWS_EXTREMES, &rows[index]);
    profile_normalize(&profile);
    const struct extreme_row *all = profile_row(&profile, ROWS_EXTREMES, 0);
    CU_ASSERT(all->min == 5 && all->min_rank == 4 && all->max == 7 && all->max_rank == 3);
    profile_release(&profile);
}

TEST(a_false_count_of_folded_ranks_is_refused)
{
    static const int64_t counts[] = {UNKNOWN, 0, 1, 60};
    for (size_t index = 0; index < COUNT_OF(counts); index++) {
        struct profile profile;
        take_job(&profile, &(struct shape){60, 1, 1, 0, 0});
        profile_fold(&profile, 0);
        struct rank_row *ranks = profile.sets[ROWS_RANKS].rows;
        ranks[profile.sets[ROWS_RANKS].count - 1].folded = counts[index];
        char problem[256];
        CU_ASSERT_FALSE(profile_check(&profile, problem, sizeof problem));
        profile_release(&profile);
    }
}
