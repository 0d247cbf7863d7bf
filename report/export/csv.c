/* The main lists of the JSON view as one table, whose first column says which list a row is of. */
#include "report/base/legible.h"
#include "report/export/exports.h"
#include "report/json/view.h"

#include <errno.h>
#include <string.h>

/* A column takes the field of its own name, unless the list has another name for it. */
static const struct {
    const char *name;
    const char *object, *field; /* for a field of an inner object */
} columns[] = {
    {.name = "name"},
    {.name = "location"},
    {.name = "file"},
    {.name = "line"},
    {.name = "function"},
    {.name = "module"},
    {.name = "rank"},
    {.name = "peer"},
    {.name = "calls"},
    {.name = "time_s"},
    {.name = "wait_s"},
    {.name = "total_s"},
    {.name = "estimated"},
    {.name = "samples"},
    {.name = "bytes_sent"},
    {.name = "bytes_received"},
    {.name = "peak_bytes"},
    {"rank_min_s", "over_ranks", "min_s"},
    {"rank_mean_s", "over_ranks", "mean_s"},
    {"rank_max_s", "over_ranks", "max_s"},
    {.name = "stands_for"},
    {.name = "outside_run"},
    {.name = "peak_is_lower_bound"},
};

static const struct list {
    const char *kind;
    const char *object, *array; /* no object: the array is at the top */
    struct {
        const char *column, *field;
    } renamed[4];
} lists[] = {
    {"rank", NULL, "ranks",
     .renamed = {{"name", "host"}, {"time_s", "wall_s"}, {"peak_bytes", "peak_rss_bytes"}}},
    {"mpi_function", "mpi", .array = "functions"},
    {"mpi_site", "mpi", .array = "sites"},
    {"mpi_pair", "mpi", "pairs",
     .renamed = {{"rank", "from"}, {"peer", "to"}, {"calls", "messages"}, {"bytes_sent", "bytes"}}},
    {"openmp_construct", "openmp", "constructs", .renamed = {{"name", "kind"}, {"calls", "count"}}},
    {"region", .array = "regions"},
    {"sampled_function", "samples", "functions", .renamed = {{"time_s", "self_s"}}},
    {"sampled_line", "samples", "lines", .renamed = {{"time_s", "self_s"}}},
    {"counted_function", "calls", "functions", .renamed = {{"time_s", "self_s"}}},
    {"counted_line", "coverage", "lines", .renamed = {{"calls", "count"}}},
    {"memory_site", "memory", .array = "sites"},
};

static const json_t *field_of(const json_t *row, const char *object, const char *field)
{
    return json_object_get(object ? json_object_get(row, object) : row, field);
}

static const json_t *cell_of(const struct list *list, const json_t *row, size_t column)
{
    if (columns[column].object)
        return field_of(row, columns[column].object, columns[column].field);
    for (size_t index = 0; index < COUNT_OF(list->renamed) && list->renamed[index].column; index++)
        if (strcmp(list->renamed[index].column, columns[column].name) == 0)
            return json_object_get(row, list->renamed[index].field);
    return json_object_get(row, columns[column].name);
}

/* Leaves the quotation open. A spreadsheet runs a cell that starts like a formula, even in quotes,
 * unless an apostrophe comes first. */
static void open_text(FILE *stream, const char *text)
{
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        legible_write_start(stream, text, (size_t)(quote - text));
        fputs("\"\"", stream);
    }
    legible_write(stream, text, "");
}

static void write_location(FILE *stream, const json_t *row)
{
    const char *file = json_string_value(json_object_get(row, "file"));
    const char *module = json_string_value(json_object_get(row, "module"));
    const json_t *line = json_object_get(row, "line"), *offset = json_object_get(row, "offset");
    if (file && json_is_integer(line)) {
        open_text(stream, file);
        fprintf(stream, ":%lld\"", (long long)json_integer_value(line));
    } else if (module && json_is_integer(offset)) {
        open_text(stream, module);
        fprintf(stream, "+0x%llx\"", (unsigned long long)json_integer_value(offset));
    }
}

static void write_value(FILE *stream, const json_t *value)
{
    if (json_is_string(value)) {
        open_text(stream, json_string_value(value));
        fputc('"', stream);
    } else if (json_is_real(value)) {
        /* Only a count or a size is ever past 64 bits. */
        fprintf(stream, json_real_value(value) < 0x1p63 ? "%.9f" : "%.15g", json_real_value(value));
    } else if (json_is_integer(value) || json_is_boolean(value)) {
        json_dumpf(value, stream, JSON_ENCODE_ANY);
    }
}

static void write_row(FILE *stream, const struct list *list, const json_t *row)
{
    fputs(list->kind, stream);
    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        fputc(',', stream);
        if (strcmp(columns[column].name, "location") == 0)
            write_location(stream, row);
        else
            write_value(stream, cell_of(list, row, column));
    }
    fputc('\n', stream);
}

bool csv_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    json_t *view = json_view_fields(analysis);
    if (!view) {
        errno = ENOMEM;
        return false;
    }
    fputs("kind", stream);
    for (size_t column = 0; column < COUNT_OF(columns); column++)
        fprintf(stream, ",%s", columns[column].name);
    fputc('\n', stream);
    for (const struct list *list = lists; list < lists + COUNT_OF(lists); list++) {
        const json_t *rows = field_of(view, list->object, list->array);
        for (size_t index = 0; index < json_array_size(rows); index++)
            write_row(stream, list, json_array_get(rows, index));
    }
    json_decref(view);
    return fflush(stream) == 0 && !ferror(stream);
}
