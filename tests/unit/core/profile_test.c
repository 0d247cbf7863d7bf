#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/core/seeded_profile.h"
#include "tests/unit/unit.h"

TEST(rows_with_equal_keys_merge_by_each_columns_rule)
{
    const struct mpi_call_row rows[] = {
        {"MPI_Recv", "m", 16, 0, 0, 0, 0, 0, UNKNOWN, UNKNOWN, 0, 64, UNKNOWN},
        {"MPI_Recv", "m", 16, 0, 0, 2, 2, 30, 10, 20, 0, 8, UNKNOWN},
        {"MPI_Recv", "m", 16, 0, 1, 9, 9, 9, 1, 1, 0, 9, UNKNOWN},
        {"MPI_Recv", "m", 16, 0, 0, 3, 1, 45, 15, 15, 0, 100, UNKNOWN},
    };
    struct profile profile;
    profile_init(&profile);
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        profile_add(&profile, ROWS_MPI_CALLS, &rows[index]);
    profile_normalize(&profile);
    CU_ASSERT_EQUAL(profile.sets[ROWS_MPI_CALLS].count, 2);
    const struct mpi_call_row *sum = profile_find(&profile, ROWS_MPI_CALLS, &rows[0]);
    REQUIRE(sum);
    CU_ASSERT(sum->calls == 5 && sum->timed_calls == 3 && sum->time_ns == 75);
    CU_ASSERT(sum->min_ns == 10 && sum->max_ns == 20 && sum->bytes_received == 172);
    profile_release(&profile);
}

TEST(a_sum_with_an_unknown_part_is_unknown_and_a_huge_one_is_exact)
{
    struct profile profile;
    profile_init(&profile);
    profile_add(&profile, ROWS_RANKS, &(struct rank_row){.wall_ns = INT64_MAX, .init_ns = 5});
    profile_add(&profile, ROWS_RANKS,
                &(struct rank_row){.host = "b", .wall_ns = 2, .init_ns = UNKNOWN});
    profile_normalize(&profile);
    const struct rank_row *rank = profile_row(&profile, ROWS_RANKS, 0);
    CU_ASSERT(rank->init_ns == UNKNOWN && rank->wall_ns == ((wide_int)1 << 63) + 1);
    CU_ASSERT_STRING_EQUAL(rank->host, "b");
    profile_release(&profile);
}

TEST(each_member_of_a_row_has_a_column_and_only_ranks_are_summed_in_64_bits)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = schema_of(kind);
        size_t bytes = 0;
        for (size_t index = 0; index < schema->column_count; index++) {
            const struct column *column = &schema->columns[index];
            bool is_wide = column->type == COLUMN_WIDE;
            bytes += is_wide ? sizeof(wide_int) : sizeof(int64_t);
            CU_ASSERT(column->rule != MERGE_KEY || !is_wide);
            CU_ASSERT(column->rule != MERGE_SUM || is_wide || strcmp(column->name, "ranks") == 0 ||
                      strcmp(column->name, "folded") == 0);
        }
        CU_ASSERT_EQUAL(bytes, schema->row_bytes);
    }
}

static bool ends_with(const char *name, const char *end)
{
    return strcmp(name + excess_u64(strlen(name), strlen(end)), end) == 0;
}

TEST(units_and_roles_agree_with_the_names_of_columns)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        FOR_EACH_COLUMN (column, schema_of(kind)) {
            CU_ASSERT(!ends_with(column->name, "_ns") || column->unit == UNIT_NS);
            CU_ASSERT(!strstr(column->name, "bytes") || column->unit == UNIT_BYTES);
            CU_ASSERT(column->rule != MERGE_SUM || column->unit || column->role == ROLE_FOLDED);
            CU_ASSERT_EQUAL(strcmp(column->name, "rank") == 0, column->role == ROLE_RANK);
            CU_ASSERT_EQUAL(strcmp(column->name, "thread") == 0, column->role == ROLE_THREAD);
            CU_ASSERT_EQUAL(ends_with(column->name, "offset"), column->role == ROLE_OFFSET);
            CU_ASSERT(column->role != ROLE_OFFSET || column[-1].role == ROLE_PLACE);
        }
}

TEST(rows_sort_by_their_keys_with_unknown_ones_first)
{
    const struct location_row rows[] = {{"b", 1, .line = 4},
                                        {"a", 1L << 40, .line = 3},
                                        {NULL, 7, .line = 0},
                                        {"a", 2, .line = 2},
                                        {"a", UNKNOWN, .line = 1}};
    struct profile profile;
    profile_init(&profile);
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        profile_add(&profile, ROWS_LOCATIONS, &rows[index]);
    profile_normalize(&profile);
    int64_t position = 0;
    FOR_EACH_ROW (location_row, row, &profile, ROWS_LOCATIONS) {
        CU_ASSERT_EQUAL(row->line, position++);
        CU_ASSERT_PTR_EQUAL(profile_find(&profile, ROWS_LOCATIONS, row), row);
    }
    CU_ASSERT_EQUAL(position, 5);
    CU_ASSERT_PTR_NULL(
        profile_find(&profile, ROWS_LOCATIONS, &(struct location_row){"a", .offset = 3}));
    profile_release(&profile);
}

TEST(a_row_keeps_its_own_copy_of_a_text)
{
    char path[] = "before";
    struct profile profile;
    profile_init(&profile);
    profile_add(&profile, ROWS_MODULES, &(struct module_row){"m", .path = path});
    path[0] = '\0';
    const struct module_row *row = profile_row(&profile, ROWS_MODULES, 0);
    CU_ASSERT_STRING_EQUAL(row->path, "before");
    profile_release(&profile);
}

TEST(merging_is_associative_and_commutative)
{
    for (uint64_t seed = 0; seed < 300; seed += 3) {
        struct profile left[3], right[3];
        for (int part = 0; part < 3; part++) {
            seeded_profile(&left[part], seed + part);
            seeded_profile(&right[part], seed + part);
        }
        /* (a + b) + c against (c + b) + a. */
        profile_merge(&left[0], &left[1]);
        profile_merge(&left[0], &left[2]);
        profile_merge(&right[2], &right[1]);
        CU_ASSERT_FALSE(profiles_are_equal(&left[0], &right[2]));
        profile_merge(&right[2], &right[0]);
        CU_ASSERT(profiles_are_equal(&left[0], &right[2]));
        for (int part = 0; part < 3; part++) {
            profile_release(&left[part]);
            profile_release(&right[part]);
        }
    }
}

TEST(a_loss_of_rows_carries_into_the_merge)
{
    struct profile into, other;
    profile_init(&into);
    profile_init(&other);
    other.out_of_memory = true;
    profile_merge(&into, &other);
    CU_ASSERT(into.out_of_memory);
}
