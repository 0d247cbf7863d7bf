/* No table has time bins yet, so these use a schema of their own. */
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "tests/unit/unit.h"

#include <string.h>

struct bin_row {
    int64_t rank, start_ns, width_ns;
    wide_int time_ns;
};

#define ROW struct bin_row
DEFINE_SCHEMA(bins, RANK_KEY, OPTIONAL(start_ns, KEY, UNIT(NS), ROLE(TIME_BIN)),
              OPTIONAL(width_ns, KEY, UNIT(NS), ROLE(BIN_WIDTH)), REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

static bool has_rows(const struct row_set *set, const struct bin_row *expected, size_t count)
{
    return set->count == count && memcmp(set->rows, expected, count * sizeof *expected) == 0;
}

TEST(merged_bins_get_the_widest_width_and_keep_their_sums)
{
    struct bin_row rows[] = {{0, 12, 4, 1}, {0, 0, 4, 2},  {1, 8, 8, 4},
                             {0, 8, 4, 8},  {0, 4, 4, 16}, {0, UNKNOWN, UNKNOWN, 32}};
    static const struct bin_row merged[] = {
        {0, UNKNOWN, UNKNOWN, 32}, {0, 0, 8, 18}, {0, 8, 8, 9}, {1, 8, 8, 4}};
    struct row_set set = {rows, COUNT_OF(rows), COUNT_OF(rows)};
    row_set_normalize(&set, &bins_schema);
    CU_ASSERT(has_rows(&set, merged, COUNT_OF(merged)));
}

TEST(widening_in_two_steps_equals_widening_in_one)
{
    struct bin_row stepwise[] = {{0, 6, 2, 1}, {0, 18, 2, 2}, {0, 12, 4, 4}, {0, 16, 16, 8}};
    struct bin_row direct[COUNT_OF(stepwise)];
    memcpy(direct, stepwise, sizeof direct);
    row_set_normalize(&(struct row_set){stepwise, 3, 3}, &bins_schema);
    struct row_set sets[] = {{stepwise, 4, 4}, {direct, 4, 4}};
    for (size_t index = 0; index < COUNT_OF(sets); index++) {
        row_set_normalize(&sets[index], &bins_schema);
        CU_ASSERT(has_rows(&sets[index], (struct bin_row[]){{0, 0, 16, 5}, {0, 16, 16, 10}}, 2));
    }
}

TEST(folded_ranks_keep_their_bins)
{
    struct bin_row rows[] = {{0, 0, 4, 1}, {1, 0, 4, 2}, {1, 4, 4, 4}, {2, 0, 4, 8}, {2, 4, 4, 16}};
    static const struct bin_row folded[] = {
        {0, 0, 4, 1}, {OTHER_RANKS, 0, 4, 10}, {OTHER_RANKS, 4, 4, 20}};
    struct row_set set = {rows, COUNT_OF(rows), COUNT_OF(rows)};
    row_set_fold(&set, &bins_schema, &(struct listed_ranks){.count = 1});
    row_set_normalize(&set, &bins_schema);
    CU_ASSERT(has_rows(&set, folded, COUNT_OF(folded)));
}
