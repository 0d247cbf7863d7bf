#include "common/profile/folding/fold.h"

#include "common/base/text.h"
#include "common/profile/registry.h"
#include "common/profile/rows/fold_rows.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Equal texts of one profile share a pointer, so equal keys have equal bytes. */
struct keyed_row {
    struct rank_key {
        int64_t rank;
        const char *name;
        struct location_row place; /* a line, or else an address */
    } key;
    const void *row;
};

static bool sums_time(const struct column *column)
{
    return column->rule == MERGE_SUM && column->unit == UNIT_NS;
}

/* Whether its rows have a rank, a name, a place and a summed time, and no stack or time bin. */
static bool schema_has_extremes(const struct schema *schema)
{
    bool has_time = false;
    FOR_EACH_COLUMN (column, schema)
        has_time |= sums_time(column);
    return has_time && column_with_role(schema, ROLE_RANK) && column_with_role(schema, ROLE_NAME) &&
           column_with_role(schema, ROLE_PLACE) && !column_with_role(schema, ROLE_STACK) &&
           !column_with_role(schema, ROLE_TIME_BIN);
}

static struct location_row line_or_address(const struct profile *located, const char *module,
                                           int64_t offset)
{
    struct location_row address = {module, offset, .line = UNKNOWN};
    const struct location_row *found = profile_find(located, ROWS_LOCATIONS, &address);
    if (!location_has_line(found))
        return address;
    return (struct location_row){NULL, UNKNOWN, found->function, found->file, .line = found->line};
}

static int by_key(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct rank_key));
}

static size_t collect_rows(const struct profile *profile, enum row_kind kind,
                           const struct listed_ranks *listed, const struct profile *located,
                           struct keyed_row *rows)
{
    const struct schema *schema = schema_of(kind);
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    const struct column *name = column_with_role(schema, ROLE_NAME);
    const struct column *module = column_with_role(schema, ROLE_PLACE), *offset = module + 1;
    size_t count = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        if (!rank_is_listed(listed, *column_number(rank, row)))
            rows[count++] = (struct keyed_row){
                {*column_number(rank, row), *column_text(name, row),
                 line_or_address(located, *column_text(module, row), *column_number(offset, row))},
                row};
    }
    qsort(rows, count, sizeof *rows, by_key);
    return count;
}

static void add_sums(struct profile *profile, const char *table, const struct column *column,
                     bool by_place, const struct keyed_row *rows, size_t count)
{
    static const struct location_row anywhere = {.offset = UNKNOWN, .line = UNKNOWN};
    size_t key_bytes = by_place ? sizeof(struct rank_key) : offsetof(struct rank_key, place);
    for (size_t next = 0; next < count;) {
        const struct rank_key *key = &rows[next].key;
        const struct location_row *place = by_place ? &key->place : &anywhere;
        wide_int sum = 0;
        for (; next < count && memcmp(key, &rows[next].key, key_bytes) == 0; next++)
            sum = numbers_sum(sum, column_value(column, rows[next].row));
        if (sum != UNKNOWN)
            profile_add(profile, ROWS_EXTREMES,
                        &(struct extreme_row){table, column->name, by_place, key->name, place->line,
                                              place->file, place->function, place->module,
                                              place->offset, 1, sum, key->rank, sum, key->rank});
    }
}

/* Notes the least and the most time of the ranks that are about to be folded, in rows that are not
 * normalized. The locations in `located` say which places share a line. */
static void extremes_add(struct profile *profile, enum row_kind kind,
                         const struct listed_ranks *listed, const struct profile *located)
{
    const struct schema *schema = schema_of(kind);
    if (profile->sets[kind].count == 0 || !schema_has_extremes(schema))
        return;
    struct keyed_row *rows = calloc(profile->sets[kind].count, sizeof *rows);
    if (!rows) {
        profile->out_of_memory = true;
        return;
    }
    size_t count = collect_rows(profile, kind, listed, located, rows);
    FOR_EACH_COLUMN (column, schema)
        for (int by_place = 0; by_place <= 1 && sums_time(column); by_place++)
            add_sums(profile, schema->name, column, by_place, rows, count);
    free(rows);
}

static void add_folded_row(struct profile *profile, const struct rank_row *rank)
{
    char program[PATH_MAX] = "";
    if (rank->command)
        text_append(program, sizeof program, "%.*s", (int)strcspn(rank->command, " "),
                    rank->command);
    profile_add(profile, ROWS_FOLDED,
                &(struct folded_row){rank->host, rank->command ? program : NULL, rank->rank, 1,
                                     rank->peak_rss_bytes});
}

/* A rank in a key is renamed even in a listed rank's row, or such rows would grow with the job. */
static void fold_row(const struct schema *schema, void *row, const struct listed_ranks *listed,
                     bool is_folded)
{
    FOR_EACH_COLUMN (column, schema) {
        bool holds_rank = column->role == ROLE_RANK || column->role == ROLE_PEER;
        if (holds_rank && column_is_known(column, row) &&
            (column->rule == MERGE_KEY ? !rank_is_listed(listed, *column_number(column, row))
                                       : is_folded))
            *column_number(column, row) = OTHER_RANKS;
        else if (is_folded && column->role == ROLE_IDENTITY)
            column_set_unknown(column, row);
        else if (is_folded && column->role == ROLE_FOLDED)
            *column_number(column, row) = 1;
    }
}

void row_set_fold(struct row_set *set, const struct schema *schema,
                  const struct listed_ranks *listed)
{
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    for (size_t index = 0; index < set->count; index++) {
        void *row = row_set_at(set, schema, index);
        fold_row(schema, row, listed, rank && !rank_is_listed(listed, *column_number(rank, row)));
    }
}

/* Regions, and names that grow in number with the ranks, play no part in finding a line. */
static void keep_only_places(struct row_set *set, const struct schema *schema)
{
    FOR_EACH_COLUMN (column, schema) {
        bool is_dropped = column->role == ROLE_REGION ||
                          (column->role == ROLE_NAME && schema->traits & SCHEMA_MANY_NAMES);
        for (size_t index = 0; is_dropped && index < set->count; index++)
            column_set_unknown(column, row_set_at(set, schema, index));
    }
}

void profile_add_places(struct profile *places, const struct profile *profile)
{
    static const struct listed_ranks nobody = {.count = 1, .ranks = {OTHER_RANKS}};
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (kind != ROWS_MODULES && kind != ROWS_LOCATIONS && !schema_has_extremes(schema_of(kind)))
            continue;
        profile_add_all(places, kind, profile);
        row_set_fold(&places->sets[kind], schema_of(kind), &nobody);
        keep_only_places(&places->sets[kind], schema_of(kind));
    }
    profile_normalize(places);
}

void profile_fold_unlisted(struct profile *profile, const struct listed_ranks *listed,
                           const struct profile *located)
{
    if (listed->count == 0)
        return;
    FOR_EACH_SOURCE_ROWS (source)
        if (source->before_fold)
            source->before_fold(profile, listed);
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (!rank_is_listed(listed, rank->rank))
            add_folded_row(profile, rank);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        extremes_add(profile, kind, listed, located);
        row_set_fold(&profile->sets[kind], schema_of(kind), listed);
    }
    profile_normalize(profile);
}

/* The name is the table's first key. Returns whether any name was dropped. */
static bool cap_names(struct profile *profile, enum row_kind kind)
{
    const struct schema *schema = schema_of(kind);
    const struct column *name = column_with_role(schema, ROLE_NAME);
    const char *previous = NULL;
    size_t names = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        void *row = (void *)profile_row(profile, kind, index);
        names += *column_text(name, row) != previous;
        previous = *column_text(name, row);
        if (names <= MOST_FOLDED_NAMES)
            continue;
        FOR_EACH_COLUMN (column, schema)
            if (column->role == ROLE_NAME || column->role == ROLE_QUALIFIER)
                column_set_unknown(column, row);
    }
    return names > MOST_FOLDED_NAMES;
}

/* They are sorted by table, column, `by_place` and then name. */
static void cap_extremes(struct row_set *set, const char *table)
{
    struct extreme_row *rows = set->rows, above = {0};
    size_t kept = 0, names = 0;
    bool is_of_table = false;
    for (size_t index = 0; index < set->count; index++) {
        struct extreme_row row = rows[index];
        if (index == 0 || row.table != above.table || row.column != above.column ||
            row.by_place != above.by_place) {
            is_of_table = strcmp(row.table, table) == 0;
            names = 1;
        } else {
            names += row.name != above.name;
        }
        if (!is_of_table || names <= MOST_EXTREME_NAMES)
            rows[kept++] = row;
        above = row;
    }
    set->count = kept;
}

/* A merge leaves room for both its parts, which may be twice what is kept. */
static void free_spare_room(struct row_set *set, const struct schema *schema)
{
    enum { LEAST_SPARE_BYTES = 1 << 20 };
    if (set->count == 0 || (set->capacity - set->count) * schema->row_bytes < LEAST_SPARE_BYTES)
        return;
    void *rows = realloc(set->rows, set->count * schema->row_bytes);
    if (rows)
        *set = (struct row_set){rows, set->count, set->count};
}

void profile_cap_names(struct profile *profile)
{
    FOR_EACH_SOURCE_ROWS (source)
        if (source->bound)
            source->bound(profile);
    if (!profile_folded_ranks(profile))
        return;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = schema_of(kind);
        if (schema->traits & SCHEMA_MANY_NAMES) {
            cap_extremes(&profile->sets[ROWS_EXTREMES], schema->name);
            if (cap_names(profile, kind))
                row_set_normalize(&profile->sets[kind], schema);
        }
    }
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        free_spare_room(&profile->sets[kind], schema_of(kind));
}
