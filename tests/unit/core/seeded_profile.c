#include "tests/unit/core/seeded_profile.h"

#include "common/profile/registry.h"
#include "tests/unit/core/isolated.h"

static void fill_cell(const struct column *column, void *row, uint64_t *seed)
{
    static const char *const texts[] = {NULL, "a", "", "ab", "größe"};
    /* Around the steps in an encoded number's length, and where a sum saturates. */
    static const wide_int numbers[] = {UNKNOWN, 0,        1,         126,     127,
                                       16383,   1L << 32, INT64_MAX, WIDE_MAX};
    bool is_key = column->rule == MERGE_KEY;
    if (column->type == COLUMN_TEXT)
        *column_text(column, row) = texts[seeded_below(seed, is_key ? 2 : COUNT_OF(texts))];
    else
        column_set_value(column, row, numbers[seeded_below(seed, is_key ? 2 : COUNT_OF(numbers))]);
}

void seeded_profile(struct profile *profile, uint64_t seed)
{
    profile_init(profile);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = schema_of(kind);
        for (uint32_t left = seeded_below(&seed, 12); left > 0; left--) {
            union any_row row;
            for (size_t column = 0; column < schema->column_count; column++)
                fill_cell(&schema->columns[column], &row, &seed);
            profile_add(profile, kind, &row);
        }
    }
    profile_normalize(profile);
}

static bool cells_are_equal(const struct column *column, const void *left, const void *right)
{
    if (column->type != COLUMN_TEXT)
        return column_value(column, left) == column_value(column, right);
    const char *a = *column_text(column, left), *b = *column_text(column, right);
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool profiles_are_equal(const struct profile *a, const struct profile *b)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = schema_of(kind);
        if (a->sets[kind].count != b->sets[kind].count)
            return false;
        for (size_t row = 0; row < a->sets[kind].count; row++)
            for (size_t column = 0; column < schema->column_count; column++)
                if (!cells_are_equal(&schema->columns[column], profile_row(a, kind, row),
                                     profile_row(b, kind, row)))
                    return false;
    }
    return true;
}
