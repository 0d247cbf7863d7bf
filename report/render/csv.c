#include "report/render/csv.h"

#include "report/base/digits.h"
#include "report/base/legible.h"
#include "report/render/json.h"
#include "report/render/page.h"
#include "report/render/values.h"

#include <inttypes.h>
#include <string.h>

/* Scripts may rely on the positions of these. Any others follow, if they hold anything. */
static const char *const fixed_columns[] = {
    "kind",           "name",       "location",    "file",
    "line",           "function",   "module",      "rank",
    "peer",           "calls",      "time_s",      "wait_s",
    "total_s",        "estimated",  "samples",     "bytes_sent",
    "bytes_received", "peak_bytes", "rank_min_s",  "rank_mean_s",
    "rank_max_s",     "stands_for", "outside_run", "peak_is_lower_bound",
};
enum { KIND_COLUMN = 0, LOCATION_COLUMN = 2 };

struct csv_column {
    const char *object; /* NULL outside any */
    const char *name;
    const struct cell *cell; /* of the row that is being written */
};

struct sheet {
    FILE *stream;
    struct csv_column *columns;
    size_t count;
    size_t last_found[MOST_CELLS]; /* the column of each cell in the row before */
    struct arena arena;
};

static bool is_column_of(const struct csv_column *column, struct csv_column wanted)
{
    return (column->object == wanted.object ||
            (column->object && wanted.object && strcmp(column->object, wanted.object) == 0)) &&
           (column->name == wanted.name || strcmp(column->name, wanted.name) == 0);
}

/* Adds the column if it is new. NULL when out of memory. */
static struct csv_column *column_of(struct sheet *sheet, const struct cell *cell, size_t position)
{
    struct csv_column wanted = {cell->csv_column ? NULL : cell->object,
                                .name = cell->csv_column ? cell->csv_column : cell->field};
    size_t *found = &sheet->last_found[position];
    if (!is_column_of(&sheet->columns[*found], wanted)) {
        size_t index = 0;
        while (index < sheet->count && !is_column_of(&sheet->columns[index], wanted))
            index++;
        if (index == sheet->count)
            ARENA_APPEND(&sheet->arena, sheet->columns, sheet->count, wanted);
        if (index == sheet->count)
            return NULL;
        *found = index;
    }
    return &sheet->columns[*found];
}

static bool has_values(const struct table_row *outer, const struct row_list *list)
{
    struct table_row row;
    row.count = 0;
    for (size_t index = 0; row.count == 0 && index < list->count; index++)
        row_read_inner(outer, list, index, &row);
    return row.count > 0;
}

/* The rows of an inner list are a table of their own, where CSV has them. */
static bool is_written(const struct table_row *row, const struct cell *cell)
{
    if (!cell->field || cell->type == CELL_OBJECT || cell->type == CELL_LIST)
        return false;
    return cell->type == CELL_VALUES ? has_values(row, &cell->list) : cell_is_known(cell);
}

static void place_cells(struct sheet *sheet, const struct table_row *row)
{
    for (size_t position = row->count; position-- > 0;) {
        const struct cell *cell = &row->cells[position];
        if (cell->type == CELL_PLACE && cell->role == CELL_KEY && !cell->object)
            sheet->columns[LOCATION_COLUMN].cell = cell;
    }
    for (size_t position = 0; position < row->count; position++) {
        const struct cell *cell = &row->cells[position];
        struct csv_column *column = is_written(row, cell) ? column_of(sheet, cell, position) : NULL;
        if (column)
            column->cell = cell;
    }
}

static void write_inside_quotes(FILE *stream, const char *text)
{
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        legible_write_start(stream, text, (size_t)(quote - text));
        fputs("\"\"", stream);
    }
    legible_write(stream, text, "");
}

/* Leaves the quotation open. A spreadsheet runs a cell that starts like a formula, even in quotes,
 * unless an apostrophe comes first. */
static void open_text(FILE *stream, const char *text)
{
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
    write_inside_quotes(stream, text);
}

static void write_scalar(FILE *stream, const json_t *value, bool is_in_quotes)
{
    if (json_is_string(value) && is_in_quotes) {
        write_inside_quotes(stream, json_string_value(value));
    } else if (json_is_string(value)) {
        open_text(stream, json_string_value(value));
        fputc('"', stream);
    } else if (json_is_real(value)) {
        /* Only a count or a size is ever past 64 bits. */
        fprintf(stream, json_real_value(value) < 0x1p63 ? "%.9f" : "%.15g", json_real_value(value));
    } else if (json_is_integer(value)) {
        fputs(digits_of(json_integer_value(value)).text, stream);
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "true" : "false", stream);
    }
}

/* Several values share a cell, with spaces between them. */
static void write_values(FILE *stream, const json_t *array)
{
    const char *first = json_string_value(json_array_get(array, 0));
    open_text(stream, first ? first : "");
    for (size_t index = first != NULL; index < json_array_size(array); index++) {
        fputs(index ? " " : "", stream);
        write_scalar(stream, json_array_get(array, index), true);
    }
    fputc('"', stream);
}

static bool write_location(FILE *stream, const struct source_place *place)
{
    bool has_line = place->file && place->line != UNKNOWN;
    if (!has_line && (!place->module_name || place->offset == UNKNOWN))
        return true;
    json_t *name = value_text(has_line ? place->file : place->module_name);
    if (!name)
        return false;
    open_text(stream, json_string_value(name));
    if (has_line)
        fprintf(stream, ":%" PRId64 "\"", place->line);
    else
        fprintf(stream, "+0x%" PRIx64 "\"", place->offset);
    json_decref(name);
    return true;
}

/* False when out of memory. */
static bool write_cell(FILE *stream, const struct table_row *row, const struct cell *cell)
{
    if (cell->type == CELL_PLACE)
        return write_location(stream, &cell->place);
    json_t *value = json_of_cell(row, cell);
    if (json_is_array(value))
        write_values(stream, value);
    else
        write_scalar(stream, value, false);
    json_decref(value);
    return value != NULL;
}

static void write_row(struct sheet *sheet, const char *kind, const struct table_row *row)
{
    fputs(kind, sheet->stream);
    for (size_t index = KIND_COLUMN + 1; index < sheet->count; index++) {
        const struct cell *cell = sheet->columns[index].cell;
        fputc_unlocked(',', sheet->stream);
        if (cell && !write_cell(sheet->stream, row, cell))
            sheet->arena.out_of_memory = true;
        sheet->columns[index].cell = NULL;
    }
    fputc('\n', sheet->stream);
}

static void write_header(struct sheet *sheet)
{
    for (struct csv_column *column = sheet->columns; column < sheet->columns + sheet->count;
         column++) {
        fputs(column > sheet->columns ? "," : "", sheet->stream);
        column->cell = NULL;
        if (!column->object) {
            fputs(column->name, sheet->stream);
            continue;
        }
        /* A member's name may be a user's text, such as a counter's. */
        fprintf(sheet->stream, "\"%s.", column->object);
        write_inside_quotes(sheet->stream, column->name);
        fputc('"', sheet->stream);
    }
    fputc('\n', sheet->stream);
}

static void pass_over_rows(struct sheet *sheet, const struct report_tables *tables, bool writes)
{
    for (size_t index = 0; index < tables->count; index++) {
        const struct report_table *table = &tables->items[index];
        for (size_t at = 0; table->kind && at < table->rows.count; at++) {
            struct table_row row;
            table_read(table, &table->rows, at, WITHOUT_LABELS, &row);
            place_cells(sheet, &row);
            if (writes)
                write_row(sheet, table->kind, &row);
        }
    }
}

bool csv_columns_write(const char *const *columns, size_t count, const struct report_tables *tables,
                       FILE *stream)
{
    struct sheet sheet = {.stream = stream};
    for (size_t index = 0; index < count; index++)
        ARENA_APPEND(&sheet.arena, sheet.columns, sheet.count,
                     (struct csv_column){.name = columns[index]});
    /* The first pass finds the other columns. */
    if (!sheet.arena.out_of_memory)
        pass_over_rows(&sheet, tables, false);
    if (!sheet.arena.out_of_memory) {
        write_header(&sheet);
        pass_over_rows(&sheet, tables, true);
    }
    return stream_finish(stream, &sheet.arena);
}

bool csv_tables_write(const struct report_tables *tables, FILE *stream)
{
    return csv_columns_write(fixed_columns, COUNT_OF(fixed_columns), tables, stream);
}
