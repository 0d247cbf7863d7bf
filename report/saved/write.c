/* Streams a profile out, one row a line, so that saving needs no memory of its own. */
#include "report/saved/saved.h"

#include "common/profile/registry.h"
#include "report/base/digits.h"
#include "report/render/values.h"

#include <string.h>

/* The value of the field `name` and, if it is needed, the second field. */
static bool write_text(const char *name, const char *text, FILE *stream)
{
    json_t *value = value_text(text);
    bool written = value && json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) == 0;
    if (written && strcmp(json_string_value(value), text) != 0) {
        fprintf(stream, ", \"%s" HEX_SUFFIX "\": \"", name);
        for (; *text; text++)
            fprintf(stream, "%02x", (unsigned char)*text);
        written = fputc('"', stream) != EOF;
    }
    json_decref(value);
    return written;
}

static bool write_cell(const struct column *column, const void *row, FILE *stream)
{
    if (!column_is_known(column, row))
        return fputs("null", stream) != EOF;
    if (column->type == COLUMN_TEXT)
        return write_text(column->name, *column_text(column, row), stream);
    return fputs(digits_of(column_value(column, row)).text, stream) != EOF;
}

static bool write_row(const struct schema *schema, const void *row, FILE *stream)
{
    for (size_t index = 0; index < schema->column_count; index++) {
        fprintf(stream, "%s\"%s\": ", index ? ", " : "{", schema->columns[index].name);
        if (!write_cell(&schema->columns[index], row, stream))
            return false;
    }
    return fputc('}', stream) != EOF;
}

static bool write_rows(const struct profile *profile, enum row_kind kind, FILE *stream)
{
    const struct schema *schema = schema_of(kind);
    fprintf(stream, ",\n\"%s\": [", schema->name);
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        fputs(index ? ",\n  " : "\n  ", stream);
        if (!write_row(schema, profile_row(profile, kind, index), stream))
            return false;
    }
    return fputc(']', stream) != EOF;
}

bool saved_write(const struct profile *profile, FILE *stream)
{
    fprintf(stream, "{\"format\": \"%s\", \"version\": %d", SAVED_FORMAT, SAVED_VERSION);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!write_rows(profile, kind, stream))
            return false;
    fputs("}\n", stream);
    return fflush(stream) == 0 && !ferror(stream);
}
