/* Takes rows from a JSON document, as the schemas describe them. */
#include "report/saved/saved.h"

#include "common/base/text.h"
#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "report/base/digits.h"
#include "report/saved/cells.h"
#include "report/saved/document.h"
#include "report/saved/packed.h"
#include "report/saved/version1.h"
#include "report/view.h"

#include <stdlib.h>
#include <string.h>

/* So much JSON with no format and no table of ours is another program's. */
enum { MOST_FOREIGN_BYTES = 16 << 20 };

#define COMPLAIN(problem, ...) (text_append(problem, SAVED_PROBLEM_BYTES, __VA_ARGS__), false)

static bool is_by_bin(const struct schema *schema, const struct column *column)
{
    return column->rule != MERGE_KEY && column_with_role(schema, ROLE_TIME_BIN);
}

static const json_t *value_of(const struct schema *schema, const struct column *column,
                              const json_t *object, size_t bin)
{
    const json_t *value = json_object_get(object, column->name);
    return is_by_bin(schema, column) ? json_array_get(value, bin) : value;
}

static bool read_row(const struct document_part *part, const struct schema *schema, size_t bin,
                     void *row, struct profile *profile, char *problem)
{
    if (!json_is_object(part->value))
        return COMPLAIN(problem, "it is damaged: row %zu of \"%s\" is not an object",
                        part->position + 1, schema->name);
    FOR_EACH_COLUMN (column, schema) {
        const char *fault =
            saved_cell_read(column, part->value, column->name,
                            value_of(schema, column, part->value, bin), row, profile);
        if (fault)
            return COMPLAIN(problem, "it is damaged: in row %zu of \"%s\", \"%s\" is %s",
                            part->position + 1, schema->name, column->name, fault);
    }
    return true;
}

struct reading {
    struct profile *profile;
    char *problem;
    uint64_t most_bytes;
    bool has_format, has_version;
    bool has_any_table;
    wide_int version; /* 0 until it is known */
    /* With sorted keys the version comes last, and a newer one is the better explanation. */
    char damage[SAVED_PROBLEM_BYTES];
    /* These count only if the version turns out to be 1. */
    struct row_set old_sets[OLD_TABLE_COUNT];
    char old_damage[SAVED_PROBLEM_BYTES];
};

/* A line is one row, or the time bins of one thing. */
static size_t count_bins(const struct schema *schema, const json_t *object)
{
    size_t count = 1;
    FOR_EACH_COLUMN (column, schema)
        if (is_by_bin(schema, column))
            count = max_u64(count, json_array_size(json_object_get(object, column->name)));
    return count;
}

static bool is_gap(const struct schema *schema, const json_t *object, size_t bin)
{
    FOR_EACH_COLUMN (column, schema)
        if (is_by_bin(schema, column) && !json_is_null(value_of(schema, column, object, bin)))
            return false;
    return bin > 0;
}

static void move_by_bins(const struct schema *schema, void *row, size_t bins)
{
    const struct column *start = bins ? column_with_role(schema, ROLE_TIME_BIN) : NULL;
    if (start && column_is_known(start, row) && column_is_known(start + 1, row))
        column_set_value(start, row,
                         column_value(start, row) + bins * column_value(start + 1, row));
}

static bool read_line(const struct document_part *part, const struct schema *schema,
                      struct row_set *set, struct profile *profile, char *problem)
{
    for (size_t bin = 0, count = count_bins(schema, part->value); bin < count; bin++) {
        union any_row row = {{0}};
        if (is_gap(schema, part->value, bin))
            continue;
        if (!read_row(part, schema, bin, &row, profile, problem))
            return false;
        move_by_bins(schema, &row, bin);
        profile->out_of_memory |= !row_set_add(set, schema, &row, &profile->strings);
    }
    return true;
}

static bool read_block(const struct document_part *part, const struct schema *schema,
                       struct row_set *set, struct profile *profile, char *problem)
{
    struct block_fault fault = block_read(part->value, schema, set, profile);
    if (fault.column)
        return COMPLAIN(problem, "it is damaged: in block %zu of \"%s\", \"%s\" is %s",
                        part->position + 1, schema->name, fault.column, fault.what);
    return !fault.what || COMPLAIN(problem, "it is damaged: item %zu of \"%s\" is %s",
                                   part->position + 1, schema->name, fault.what);
}

static bool read_rows(const struct document_part *part, const struct schema *schema,
                      struct row_set *set, struct profile *profile, char *problem)
{
    if (!part->is_item)
        return json_is_null(part->value) ||
               COMPLAIN(problem, "it is damaged: \"%s\" is not an array", schema->name);
    if (part->position == 0 && set->count > 0)
        return COMPLAIN(problem, "it is damaged: it has \"%s\" twice", schema->name);
    if (!(json_is_array(part->value) ? read_block : read_line)(part, schema, set, profile, problem))
        return false;
    return !profile->out_of_memory || COMPLAIN(problem, "it does not fit in memory");
}

static bool check_format(const json_t *value, char *problem)
{
    const char *format = json_string_value(value);
    if (format && strcmp(format, JSON_VIEW_FORMAT) == 0)
        return COMPLAIN(problem, "it is the output of `mpiprof report --format json`. Give the "
                                 "profile, which is the .json file that the job wrote");
    if (!format || strcmp(format, SAVED_FORMAT) != 0)
        return COMPLAIN(problem, "it is not an mpiprof profile: it lacks \"format\": \"%s\"",
                        SAVED_FORMAT);
    return true;
}

static bool check_version(const json_t *value, wide_int *version, char *problem)
{
    if (!saved_number_read(value, version) || *version == 0)
        return COMPLAIN(problem, "it is damaged: \"version\" is not a whole number from 1 up");
    if (*version > SAVED_VERSION)
        return COMPLAIN(problem,
                        "it has format version %s, and this mpiprof reads up to %d. "
                        "Open it with a newer mpiprof",
                        digits_of(*version).text, SAVED_VERSION);
    return true;
}

static enum row_kind kind_named(const char *name)
{
    enum row_kind kind = 0;
    while (kind < ROW_KIND_COUNT && strcmp(name, schema_of(kind)->name) != 0)
        kind++;
    return kind;
}

static void read_old_rows(struct reading *reading, const struct document_part *part)
{
    for (int table = 0; table < OLD_TABLE_COUNT; table++)
        if (reading->version <= 1 && !reading->old_damage[0] &&
            strcmp(part->key, old_schemas[table].name) == 0)
            read_rows(part, &old_schemas[table], &reading->old_sets[table], reading->profile,
                      reading->old_damage);
    if (reading->version == 1 && !reading->damage[0] && reading->old_damage[0])
        text_copy(reading->damage, sizeof reading->damage, reading->old_damage);
}

static uint64_t bytes_of_rows(const struct reading *reading)
{
    uint64_t bytes = 0;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        bytes += reading->profile->sets[kind].count * schema_of(kind)->row_bytes;
    for (int table = 0; table < OLD_TABLE_COUNT; table++)
        bytes += reading->old_sets[table].count * old_schemas[table].row_bytes;
    return bytes;
}

static bool take_part(void *context, const struct document_part *part)
{
    struct reading *reading = context;
    const json_t *single = part->is_item ? NULL : part->value;
    enum row_kind kind = kind_named(part->key);
    if (kind < ROW_KIND_COUNT) {
        reading->has_any_table = true;
        if (!reading->damage[0])
            read_rows(part, schema_of(kind), &reading->profile->sets[kind], reading->profile,
                      reading->damage);
    } else if (strcmp(part->key, "format") == 0) {
        reading->has_format = check_format(single, reading->problem);
        if (!reading->has_format)
            return false;
    } else if (strcmp(part->key, "version") == 0) {
        reading->has_version = true;
        char problem[SAVED_PROBLEM_BYTES] = "";
        if (!check_version(single, &reading->version, problem))
            text_copy(reading->damage, sizeof reading->damage, problem);
    }
    read_old_rows(reading, part);
    /* A few bytes of a block can stand for a thousand rows. */
    if (bytes_of_rows(reading) > reading->most_bytes)
        return COMPLAIN(reading->problem, SAVED_TOO_MANY_ROWS ": they take over %s MiB",
                        digits_of(reading->most_bytes >> 20).text);
    if (!reading->has_format)
        return reading->has_any_table || part->bytes_read < MOST_FOREIGN_BYTES ||
               check_format(NULL, reading->problem);
    return !reading->has_version || !reading->damage[0] ||
           COMPLAIN(reading->problem, "%s", reading->damage);
}

static bool read_document(FILE *stream, struct reading *reading)
{
    struct profile *profile = reading->profile;
    char *problem = reading->problem;
    if (!document_walk(stream, take_part, reading, problem))
        return false;
    if (!reading->has_format)
        return check_format(NULL, problem);
    if (!reading->has_version)
        return check_version(NULL, &reading->version, problem);
    if (reading->version == 1)
        version1_upgrade(profile, reading->old_sets);
    if (profile->out_of_memory)
        return COMPLAIN(problem, "it does not fit in memory");
    profile_normalize(profile);
    char fault[SAVED_PROBLEM_BYTES];
    return profile_check(profile, fault, sizeof fault) ||
           COMPLAIN(problem, "it is damaged: %s", fault);
}

int saved_read_version(FILE *stream, uint64_t most_bytes, struct profile *profile,
                       char problem[SAVED_PROBLEM_BYTES])
{
    problem[0] = '\0';
    struct reading reading = {.profile = profile, .problem = problem, .most_bytes = most_bytes};
    bool is_sound = read_document(stream, &reading);
    for (int table = 0; table < OLD_TABLE_COUNT; table++)
        free(reading.old_sets[table].rows);
    return is_sound ? (int)reading.version : 0;
}

bool saved_read(FILE *stream, struct profile *profile, char problem[SAVED_PROBLEM_BYTES])
{
    return saved_read_version(stream, SAVED_LIMIT_BYTES, profile, problem) != 0;
}
