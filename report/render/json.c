#include "report/render/json.h"

#include "report/render/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DOCUMENT_VERSION = 1 };

/* 15 digits keep nanoseconds for up to eleven days, and show none of a double's rounding. */
enum {
    JSON_DOCUMENT_INDENT = 2,
    JSON_DOCUMENT_LAYOUT =
        JSON_INDENT(JSON_DOCUMENT_INDENT) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15),
};

static json_t *json_of_list(const struct table_row *outer, const struct row_list *list)
{
    json_t *array = json_array();
    struct table_row row;
    for (size_t index = 0; array && index < list->count; index++) {
        row_read_inner(outer, list, index, &row);
        if (row.count > 0)
            array = value_append(array, json_of_row(&row));
    }
    return array;
}

json_t *json_of_cell(const struct table_row *row, const struct cell *cell)
{
    if (!cell_is_known(cell))
        return json_null();
    if (cell->sign < 0) {
        json_t *size =
            json_of_cell(row, &(struct cell){.type = cell->type, .number = cell->number});
        json_t *fall = json_is_integer(size) ? json_integer(-json_integer_value(size))
                       : size                ? json_real(-json_real_value(size))
                                             : NULL;
        json_decref(size);
        return fall;
    }
    switch (cell->type) {
    case CELL_TEXT:
    case CELL_FUNCTION:
        return value_text(cell->text);
    case CELL_NUMBER:
    case CELL_COUNT:
    case CELL_BYTES:
    case CELL_NANOSECONDS:
        return value_number(cell->number);
    case CELL_RANK:
        return value_rank((int64_t)cell->number);
    case CELL_TIME:
        return value_seconds(cell->number);
    case CELL_SHARE:
        return json_real((double)cell->number / (double)cell->whole);
    case CELL_FLAG:
        return json_boolean(cell->number);
    case CELL_PLACE:
        return json_null();
    case CELL_OBJECT:
        return json_object();
    case CELL_LIST:
    case CELL_VALUES:
        return json_of_list(row, &cell->list);
    default:
        return json_real(cell->real);
    }
}

/* A member's name may be a user's text, such as a counter's. */
static bool set_member(json_t *object, const char *name, json_t *value)
{
    json_t *key = value_text(name);
    bool is_set = json_object_set_new(object, json_string_value(key), value) == 0;
    json_decref(key);
    return is_set;
}

static bool set_fields(json_t *object, const struct table_row *row)
{
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (!cell->field)
            continue;
        json_t *value = json_of_cell(row, cell);
        if (cell->object ? !set_member(json_object_get(object, cell->object), cell->field, value)
                         : json_object_set_new_nocheck(object, cell->field, value) != 0)
            return false;
    }
    return true;
}

json_t *json_of_row(const struct table_row *row)
{
    if (row->count > 0 && row->cells[0].field && !row->cells[0].field[0])
        return json_of_cell(row, &row->cells[0]);
    json_t *object = json_object();
    if (set_fields(object, row))
        return object;
    json_decref(object);
    return NULL;
}

/* The object that the first `length` bytes of the path lead to, made if need be. */
static json_t *object_at(json_t *object, const char *path, size_t length)
{
    for (size_t start = 0, end; object && start < length; start = end + 1) {
        char name[64];
        end = start + strcspn(path + start, ".");
        snprintf(name, sizeof name, "%.*s", (int)(end - start), path + start);
        if (!json_object_get(object, name))
            json_object_set_new(object, name, json_object());
        object = json_object_get(object, name);
    }
    return object;
}

/* Puts a table at its path. A list is left empty, and is also put in *array. */
static bool place_table(json_t *top, const struct report_table *table, json_t **array)
{
    const char *path = table->path, *dot = strrchr(path, '.');
    if (table->form == TABLE_NESTED || table->form == TABLE_VIEW)
        return true;
    if (table->form == TABLE_RECORD) {
        struct table_row row;
        table_read(table, &table->rows, 0, WITHOUT_LABELS, &row);
        return set_fields(object_at(top, path, strlen(path)), &row);
    }
    *array = table->form == TABLE_LIST ? json_array() : NULL;
    return json_object_set_new(object_at(top, path, dot ? (size_t)(dot - path) : 0),
                               dot ? dot + 1 : path,
                               table->form == TABLE_LIST ? *array : json_null()) == 0;
}

/* A document without the rows of its lists. */
struct outline {
    const struct report_tables *tables;
    json_t *top;
    json_t **arrays; /* for each table, its empty array or NULL */
    FILE *stream;
    int depth;
};

static bool make_outline(struct outline *outline)
{
    outline->arrays = calloc(outline->tables->count + 1, sizeof(void *));
    bool is_made = outline->top && outline->arrays;
    for (size_t index = 0; is_made && index < outline->tables->count; index++)
        is_made =
            place_table(outline->top, &outline->tables->items[index], &outline->arrays[index]);
    return is_made;
}

static void start_line(const struct outline *outline)
{
    fputc_unlocked('\n', outline->stream);
    for (int column = 0; column < JSON_DOCUMENT_INDENT * outline->depth; column++)
        fputc_unlocked(' ', outline->stream);
}

static int write_indented(const char *bytes, size_t count, void *context)
{
    const struct outline *outline = context;
    for (size_t index = 0; index < count; index++)
        if (bytes[index] == '\n')
            start_line(outline);
        else
            fputc_unlocked(bytes[index], outline->stream);
    return 0;
}

/* Takes over the value. */
static bool write_whole(struct outline *outline, json_t *value)
{
    int layout = JSON_DOCUMENT_LAYOUT | JSON_ENCODE_ANY;
    bool written = value && json_dump_callback(value, write_indented, outline, layout) == 0;
    json_decref(value);
    if (!written)
        errno = ENOMEM;
    return written && !ferror(outline->stream);
}

static void start_item(struct outline *outline, char opener, size_t index)
{
    fputc(index ? ',' : opener, outline->stream);
    outline->depth += index == 0;
    start_line(outline);
}

static bool end_items(struct outline *outline, char closer)
{
    outline->depth--;
    start_line(outline);
    return fputc(closer, outline->stream) != EOF;
}

static bool write_rows(struct outline *outline, const struct report_table *table)
{
    for (size_t index = 0; index < table->rows.count; index++) {
        struct table_row row;
        table_read(table, &table->rows, index, WITHOUT_LABELS, &row);
        start_item(outline, '[', index);
        if (!write_whole(outline, json_of_row(&row)))
            return false;
    }
    return end_items(outline, ']');
}

static bool write_part(struct outline *outline, json_t *part)
{
    for (size_t index = 0; index < outline->tables->count; index++)
        if (outline->arrays[index] == part && outline->tables->items[index].rows.count > 0)
            return write_rows(outline, &outline->tables->items[index]);
    if (json_object_size(part) == 0)
        return write_whole(outline, json_incref(part));
    size_t index = 0;
    for (void *at = json_object_iter(part); at; at = json_object_iter_next(part, at)) {
        start_item(outline, '{', index++);
        if (!write_whole(outline, json_string(json_object_iter_key(at))) ||
            fputs(": ", outline->stream) == EOF || !write_part(outline, json_object_iter_value(at)))
            return false;
    }
    return end_items(outline, '}');
}

bool json_document_write(const char *format, json_t *fields, const struct report_tables *tables,
                         FILE *stream)
{
    json_t *top = OBJECT({"format", value_text(format)},
                         {"version", value_number(DOCUMENT_VERSION)}, {NULL, fields});
    struct outline outline = {tables, top, .stream = stream};
    bool is_made = make_outline(&outline);
    bool written = is_made && write_part(&outline, outline.top) && fputc('\n', stream) != EOF &&
                   fflush(stream) == 0;
    free(outline.arrays);
    json_decref(outline.top);
    if (!is_made)
        errno = ENOMEM;
    return written;
}

bool json_tables_write(const char *format, const struct report_tables *tables, FILE *stream)
{
    return json_document_write(format, json_object(), tables, stream);
}
