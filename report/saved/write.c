/* Streams a profile out, one row a line, so that saving needs no memory of its own. The time bins
 * of one thing share a line, on which each figure is an array. */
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

/* How many bins lie between two rows, or a negative number if they cannot share a line. */
static int64_t bins_between(const struct schema *schema, const void *row, const void *next)
{
    enum { LONGEST_GAP = 32 };
    const struct column *bin = column_with_role(schema, ROLE_TIME_BIN);
    FOR_EACH_COLUMN (column, schema)
        if (column->rule == MERGE_KEY && column != bin && column_order(column, row, next) != 0)
            return -1;
    int64_t width_ns = *column_number(bin + 1, row);
    if (!column_is_known(bin, row) || width_ns <= 0)
        return -1;
    int64_t gap = (*column_number(bin, next) - *column_number(bin, row)) / width_ns - 1;
    return gap <= LONGEST_GAP ? gap : -1;
}

/* The rows that share a line with the first: the later time bins of the same thing. */
static size_t count_bins(const struct profile *profile, enum row_kind kind, size_t first)
{
    const struct schema *schema = schema_of(kind);
    size_t end = first + 1;
    while (column_with_role(schema, ROLE_TIME_BIN) && end < profile->sets[kind].count &&
           bins_between(schema, profile_row(profile, kind, end - 1),
                        profile_row(profile, kind, end)) >= 0)
        end++;
    return end - first;
}

static bool write_bins(const struct schema *schema, const struct column *column, const char *row,
                       size_t count, FILE *stream)
{
    fputc('[', stream);
    for (; count > 1; count--, row += schema->row_bytes) {
        write_cell(column, row, stream);
        fputc(',', stream);
        for (int64_t gap = bins_between(schema, row, row + schema->row_bytes); gap > 0; gap--)
            fputs("null,", stream);
    }
    return write_cell(column, row, stream) && fputc(']', stream) != EOF;
}

static bool write_line(const struct schema *schema, const void *row, size_t count, FILE *stream)
{
    bool has_bins = column_with_role(schema, ROLE_TIME_BIN);
    FOR_EACH_COLUMN (column, schema) {
        fprintf(stream, "%s\"%s\": ", column == schema->columns ? "{" : ", ", column->name);
        if (has_bins && column->rule != MERGE_KEY ? !write_bins(schema, column, row, count, stream)
                                                  : !write_cell(column, row, stream))
            return false;
    }
    return fputc('}', stream) != EOF;
}

static bool write_rows(const struct profile *profile, enum row_kind kind, FILE *stream)
{
    const struct schema *schema = schema_of(kind);
    fprintf(stream, ",\n\"%s\": [", schema->name);
    for (size_t index = 0, count; index < profile->sets[kind].count; index += count) {
        count = count_bins(profile, kind, index);
        fputs(index ? ",\n  " : "\n  ", stream);
        if (!write_line(schema, profile_row(profile, kind, index), count, stream))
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
