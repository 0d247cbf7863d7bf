/* Takes rows from a JSON document, as the schemas describe them. */
#include "report/saved/saved.h"

#include "common/base/text.h"
#include "common/profile/invariants.h"
#include "report/json/view.h"
#include "report/saved/document.h"

#include <inttypes.h>
#include <string.h>

#define COMPLAIN(problem, ...) (text_append(problem, SAVED_PROBLEM_BYTES, __VA_ARGS__), false)

/* Other tools may respell 1000 as 1e3 or 1000.0. */
static bool read_whole_number(const json_t *value, int64_t *number)
{
    if (json_is_integer(value)) {
        *number = json_integer_value(value);
        return *number >= 0;
    }
    double real = json_real_value(value);
    if (!json_is_real(value) || real < 0 || real >= 0x1p63)
        return false;
    *number = (int64_t)real;
    return (double)*number == real;
}

static bool read_cell(const struct column *column, const json_t *value, void *row)
{
    bool absent = !value || json_is_null(value);
    if (column->type == COLUMN_TEXT) {
        *column_text(column, row) = json_string_value(value);
        return absent || json_is_string(value);
    }
    *column_number(column, row) = UNKNOWN;
    return absent || read_whole_number(value, column_number(column, row));
}

static bool read_row(const json_t *rows, size_t position, const struct schema *schema, void *row,
                     char *problem)
{
    const json_t *object = json_array_get(rows, position);
    if (!json_is_object(object))
        return COMPLAIN(problem, "it is damaged: row %zu of \"%s\" is not an object", position + 1,
                        schema->name);
    for (size_t index = 0; index < schema->column_count; index++) {
        const struct column *column = &schema->columns[index];
        if (!read_cell(column, json_object_get(object, column->name), row))
            return COMPLAIN(problem, "it is damaged: in row %zu of \"%s\", \"%s\" is not %s",
                            position + 1, schema->name, column->name,
                            column->type == COLUMN_TEXT ? "a string" : "a whole number from 0 up");
    }
    return true;
}

static bool read_rows(const json_t *document, enum row_kind kind, struct profile *profile,
                      char *problem)
{
    const struct schema *schema = schema_of(kind);
    const json_t *rows = json_object_get(document, schema->name);
    if (rows && !json_is_null(rows) && !json_is_array(rows))
        return COMPLAIN(problem, "it is damaged: \"%s\" is not an array", schema->name);
    for (size_t position = 0; position < json_array_size(rows); position++) {
        union any_row row;
        if (!read_row(rows, position, schema, &row, problem))
            return false;
        profile_add(profile, kind, &row);
    }
    return true;
}

static bool check_identity(const json_t *document, char *problem)
{
    const char *format = json_string_value(json_object_get(document, "format"));
    if (format && strcmp(format, JSON_VIEW_FORMAT) == 0)
        return COMPLAIN(problem, "it is the output of `mpiprof report --format json`. Give the "
                                 "profile, which is the .json file that the job wrote");
    if (!format || strcmp(format, SAVED_FORMAT) != 0)
        return COMPLAIN(problem, "it is not an mpiprof profile: it lacks \"format\": \"%s\"",
                        SAVED_FORMAT);
    int64_t version;
    if (!read_whole_number(json_object_get(document, "version"), &version) || version == 0)
        return COMPLAIN(problem, "it is damaged: \"version\" is not a whole number from 1 up");
    if (version > SAVED_VERSION)
        return COMPLAIN(problem,
                        "it has format version %" PRId64 ", and this mpiprof reads up to %d. "
                        "Open it with a newer mpiprof",
                        version, SAVED_VERSION);
    return true;
}

static bool read_document(const json_t *document, struct profile *profile, char *problem)
{
    if (!check_identity(document, problem))
        return false;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!read_rows(document, kind, profile, problem))
            return false;
    if (profile->out_of_memory)
        return COMPLAIN(problem, "it does not fit in memory");
    profile_normalize(profile);
    char fault[SAVED_PROBLEM_BYTES];
    if (!profile_check(profile, fault, sizeof fault))
        return COMPLAIN(problem, "it is damaged: %s", fault);
    return true;
}

bool saved_read(FILE *stream, struct profile *profile, char problem[SAVED_PROBLEM_BYTES])
{
    problem[0] = '\0';
    json_t *document = document_load(stream, problem);
    bool sound = document && read_document(document, profile, problem);
    json_decref(document);
    return sound;
}
