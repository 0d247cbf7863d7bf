#include "report/tables/table.h"

#include "common/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 1024 };

const void *row_list_item(const struct row_list *list, size_t index)
{
    const void *item = (const char *)list->items + index * list->item_bytes;
    return list->holds_pointers ? *(const void *const *)item : item;
}

bool cell_is_known(const struct cell *cell)
{
    switch (cell->type) {
    case CELL_TEXT:
    case CELL_FUNCTION:
        return cell->text != NULL;
    case CELL_SHARE:
        return cell->number != UNKNOWN && cell->whole > 0;
    case CELL_REAL:
    case CELL_FACTOR:
    case CELL_FRACTION:
    case CELL_RATE:
    case CELL_BYTE_RATE:
        return cell->real >= 0;
    case CELL_PLACE:
        return !place_is_unknown(&cell->place);
    case CELL_OBJECT:
        return cell->number != 0;
    case CELL_LIST:
    case CELL_VALUES:
        return true;
    default:
        return cell->number != UNKNOWN;
    }
}

void row_put(struct table_row *row, const struct cell *cell)
{
    if (row->count < MOST_CELLS)
        row->cells[row->count++] = *cell;
}

const char *row_keep_label(struct table_row *row, struct phrase label)
{
    if (row->label_count == MOST_LABELS)
        return NULL;
    row->labels[row->label_count] = label;
    return row->labels[row->label_count++].text;
}

size_t row_open_object(struct table_row *row, const char *field)
{
    PUT(row, field, NULL, .type = CELL_OBJECT, .number = 1);
    return row->count;
}

void row_close_object(struct table_row *row, size_t opened)
{
    for (size_t index = opened; index < row->count; index++)
        row->cells[index].object = row->cells[opened - 1].field;
}

void row_hide_from(struct table_row *row, size_t first)
{
    for (size_t index = first; index < row->count; index++)
        row->cells[index].heading = NULL;
}

const struct cell *row_cell_with_role(const struct table_row *row, enum cell_role role)
{
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (cell->role == role)
            return cell;
    return NULL;
}

const struct cell *row_cell_named(const struct table_row *row, const char *field)
{
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (cell->field && !cell->object && strcmp(cell->field, field) == 0)
            return cell;
    return NULL;
}

static bool is_lacking(const struct table_row *row, const char *name)
{
    return name && *name && text_find_word(row->lacks, ",", name, strlen(name), strncmp);
}

/* A list or an object becomes null, and the object's members go. */
static void blank_lacking_cells(struct table_row *row)
{
    for (struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (is_lacking(row, cell->object))
            *cell = (struct cell){NULL, cell->heading, NO_OBJECT};
        else if (!cell->object && (is_lacking(row, cell->field) || is_lacking(row, cell->heading)))
            *cell = (struct cell){cell->field, cell->heading, COUNT(UNKNOWN),
                                  .starts_block = cell->starts_block};
}

static void describe(const struct row_list *list, size_t index, struct table_row *row)
{
    row->item = row_list_item(list, index);
    row->index = index;
    row->is_minor = false;
    row->count = row->label_count = 0;
    list->describe(row, row->item);
    if (row->lacks)
        blank_lacking_cells(row);
}

void table_read(const struct report_table *table, const struct row_list *list, size_t index,
                enum label_use labels, struct table_row *row)
{
    row->analysis = table->analysis;
    row->context = table->context;
    row->lacks = table->lacks;
    row->outer_item = NULL;
    row->wants_labels = labels == WITH_LABELS;
    describe(list, index, row);
}

void row_read_inner(const struct table_row *outer, const struct row_list *list, size_t index,
                    struct table_row *row)
{
    row->analysis = outer->analysis;
    row->context = outer->context;
    row->lacks = outer->lacks;
    row->outer_item = outer->item;
    row->wants_labels = outer->wants_labels;
    describe(list, index, row);
}

void tables_add(struct report_tables *tables, struct report_table table)
{
    table.subject = tables->subject;
    table.analysis = tables->analysis;
    ARENA_APPEND(&tables->arena, tables->items, tables->count, table);
}

void tables_add_unmeasured(struct report_tables *tables, const char *path)
{
    tables_add(tables, (struct report_table){path, .form = TABLE_UNMEASURED});
}

static const char *keep_text(struct report_tables *tables, const char *format, va_list arguments)
{
    char text[LONGEST_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    const char *copy = arena_copy_text(&tables->arena, text);
    return copy ? copy : "";
}

const char *tables_text(struct report_tables *tables, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_text(tables, format, arguments);
    va_end(arguments);
    return text;
}

void tables_note(struct report_tables *tables, const char *mark, const char *format, ...)
{
    struct report_table *table = tables->count ? &tables->items[tables->count - 1] : NULL;
    if (!table || table->note_count == MOST_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    table->notes[table->note_count++] =
        (struct table_note){mark, keep_text(tables, format, arguments)};
    va_end(arguments);
}

const struct report_table *tables_find(const struct report_tables *tables, const char *path)
{
    for (size_t index = 0; index < tables->count; index++) {
        const struct report_table *table = &tables->items[index];
        if (table->form != TABLE_VIEW && strcmp(table->path, path) == 0)
            return table;
    }
    return NULL;
}

void tables_release(struct report_tables *tables)
{
    arena_release(&tables->arena);
}
