#include "common/profile/folding/extremes.h"

#include "common/profile/rows/fold_rows.h"
#include "common/profile/rows/job_rows.h"

#include <stdlib.h>
#include <string.h>

/* Equal texts of one profile share a pointer, so equal keys have equal bytes. */
struct share {
    struct share_key {
        int64_t rank;
        const char *name;
        struct location_row place; /* a line, or else an address */
    } key;
    const void *row;
};

const struct column *extremes_name_column(const struct schema *schema)
{
    const struct column *name = column_find(schema, "name");
    if (!column_find(schema, "rank") || !column_find(schema, "module"))
        return NULL;
    return name ? name : column_find(schema, "kind");
}

static struct location_row line_or_address(const struct profile *located, const char *module,
                                           int64_t offset)
{
    struct location_row address = {module, offset, .line = UNKNOWN};
    const struct location_row *found = profile_find(located, ROWS_LOCATIONS, &address);
    if (!location_has_line(found))
        return address;
    return (struct location_row){NULL, UNKNOWN, found->function, found->file, found->line};
}

static int by_key(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct share_key));
}

static size_t collect_shares(const struct profile *profile, enum row_kind kind,
                             const struct listed_ranks *listed, const struct profile *located,
                             struct share *shares)
{
    const struct schema *schema = schema_of(kind);
    const struct column *rank = column_find(schema, "rank"), *name = extremes_name_column(schema);
    const struct column *module = column_find(schema, "module");
    const struct column *offset = column_find(schema, "offset");
    size_t count = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        if (!rank_is_listed(listed, *column_number(rank, row)))
            shares[count++] = (struct share){
                {*column_number(rank, row), *column_text(name, row),
                 line_or_address(located, *column_text(module, row), *column_number(offset, row))},
                row};
    }
    qsort(shares, count, sizeof *shares, by_key);
    return count;
}

static void add_sums(struct profile *profile, const char *table, const struct column *column,
                     bool by_place, const struct share *shares, size_t count)
{
    static const struct location_row anywhere = {.offset = UNKNOWN, .line = UNKNOWN};
    size_t key_bytes = by_place ? sizeof(struct share_key) : offsetof(struct share_key, place);
    for (size_t next = 0; next < count;) {
        const struct share_key *key = &shares[next].key;
        const struct location_row *place = by_place ? &key->place : &anywhere;
        wide_int sum = 0;
        for (; next < count && memcmp(key, &shares[next].key, key_bytes) == 0; next++)
            sum = numbers_sum(sum, column_value(column, shares[next].row));
        if (sum != UNKNOWN)
            profile_add(profile, ROWS_EXTREMES,
                        &(struct extreme_row){table, column->name, by_place, key->name, place->line,
                                              place->file, place->function, place->module,
                                              place->offset, 1, sum, key->rank, sum, key->rank});
    }
}

static bool sums_time(const struct column *column)
{
    const char *unit = strrchr(column->name, '_');
    return column->rule == MERGE_SUM && unit && strcmp(unit, "_ns") == 0;
}

void extremes_add(struct profile *profile, enum row_kind kind, const struct listed_ranks *listed,
                  const struct profile *located)
{
    const struct schema *schema = schema_of(kind);
    if (profile->sets[kind].count == 0 || !extremes_name_column(schema))
        return;
    struct share *shares = calloc(profile->sets[kind].count, sizeof *shares);
    if (!shares) {
        profile->out_of_memory = true;
        return;
    }
    size_t count = collect_shares(profile, kind, listed, located, shares);
    for (size_t index = 0; index < schema->column_count; index++)
        for (int by_place = 0; by_place <= 1 && sums_time(&schema->columns[index]); by_place++)
            add_sums(profile, schema->name, &schema->columns[index], by_place, shares, count);
    free(shares);
}
