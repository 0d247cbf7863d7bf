/* Packs any table for the page. script/data.js describes the form, and unpacks it. */
#include "report/html/parts.h"
#include "report/render/json.h"
#include "report/render/values.h"

/* Each has its spelling in script/figures.js. */
static const char *unit_of(enum cell_type type)
{
    static const char *const units[] = {
        [CELL_TEXT] = "text",           [CELL_FUNCTION] = "function",
        [CELL_NUMBER] = "number",       [CELL_RANK] = "rank",
        [CELL_COUNT] = "count",         [CELL_BYTES] = "bytes",
        [CELL_TIME] = "seconds",        [CELL_NANOSECONDS] = "nanoseconds",
        [CELL_SHARE] = "share",         [CELL_FLAG] = "flag",
        [CELL_REAL] = "real",           [CELL_FACTOR] = "factor",
        [CELL_FRACTION] = "fraction",   [CELL_RATE] = "rate",
        [CELL_BYTE_RATE] = "byte_rate", [CELL_PLACE] = "place",
        [CELL_VALUES] = "states",
    };
    return units[type];
}

/* The context is the outer row. */
ROW_FUNCTION(describe_bar_part, const struct state_names *state)
{
    const struct table_row *outer = row->context;
    if (!html_shows_state(row->analysis, (enum thread_state)row->index))
        return;
    const struct cell *threads = row_cell_named(outer, "working_threads");
    wide_int count = (threads ? threads : row_cell_named(outer, "stands_for"))->number;
    wide_int ns = row_cell_named(outer, state->field)->number;
    PUT(row, "", NULL, TIME(ns == UNKNOWN || count <= 0 ? UNKNOWN : ns / count));
}

static bool is_of_threads(const struct table_row *row)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (!row_cell_named(row, state_names[state].field))
            return false;
    return row_cell_named(row, "stands_for");
}

/* The page has more room than the text, so a row that stands for threads shows every state. A bar
 * before them is of its mean thread, so that the bars of all rows can be compared. */
static void add_state_bar(struct table_row *row)
{
    if (row->count == MOST_CELLS || !is_of_threads(row))
        return;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        ((struct cell *)row_cell_named(row, state_names[state].field))->heading =
            html_shows_state(row->analysis, state) ? state_names[state].label : NULL;
    struct cell *bar = (struct cell *)row_cell_named(row, state_names[THREAD_USEFUL].field);
    memmove(bar + 1, bar, (size_t)(row->cells + row->count++ - bar) * sizeof *bar);
    *bar = (struct cell){NULL, row_cell_named(row, "threads") ? "Mean thread" : "Time",
                         VALUES(ITEMS(state_names, TIME_STATE_COUNT, describe_bar_part))};
    row->context = row;
}

static json_t *column_of(const struct cell *cell)
{
    return OBJECT({"heading", value_text(cell->heading)}, {"field", value_text(cell->field)},
                  {"unit", value_text(unit_of(cell->type))},
                  {"is_cost", json_boolean(cell->role == CELL_COST)},
                  {"is_key", json_boolean(cell->role == CELL_KEY)},
                  {"blank_if_zero", json_boolean(cell->blank_if_zero)});
}

/* Some labels only save room in the text: they cut a name, or leave out one that repeats. */
static const char *label_of(const struct cell *cell)
{
    if (cell->type == CELL_RANK && cell->number == OTHER_RANKS && !cell->label)
        return "other";
    bool saves_room =
        cell->type == CELL_TEXT || (cell->type == CELL_PLACE && cell->label && !cell->label[0]);
    return saves_room && cell_is_known(cell) ? NULL : cell->label;
}

static json_t *plain_value(const struct table_row *row, const struct cell *cell)
{
    const struct source_place *place = &cell->place;
    if (cell->type != CELL_PLACE || !cell_is_known(cell))
        return json_of_cell(row, cell);
    return json_pack(
        "[oooooo]", value_text(place->file), value_number(place->line),
        value_text(place->module_name), value_number(place->offset), value_text(place->function),
        value_text(place->file || (!place->function && !place->under) ? NULL
                                                                      : phrase_where(place).text));
}

static json_t *cell_value(const struct table_row *row, const struct cell *cell,
                          enum cell_type column_type)
{
    struct phrase mark = {""};
    if (cell_is_known(cell) && (cell->bound || cell->estimated || cell->sign > 0) &&
        !(cell->blank_if_zero && cell->number == 0))
        mark = phrase_format("%s%s",
                             cell->sign > 0 ? "+"
                             : cell->bound  ? cell->bound
                                            : "",
                             cell->estimated ? ESTIMATE_MARK : "");
    struct field fields[5] = {{"value", plain_value(row, cell)}}, *next = fields + 1;
    if (mark.text[0])
        *next++ = (struct field){"mark", value_text(mark.text)};
    if (label_of(cell))
        *next++ = (struct field){"label", value_text(label_of(cell))};
    if (cell->indent)
        *next++ = (struct field){"indent", value_number(cell->indent)};
    if (cell->type != column_type)
        *next++ = (struct field){"unit", value_text(unit_of(cell->type))};
    return next == fields + 1 ? fields[0].value : value_object(fields, (size_t)(next - fields));
}

/* A table whose rows are being chosen. As in the text, they are the first ones, with minor rows
 * after all others. */
struct packing {
    const struct report_table *table;
    json_t *columns;
    enum cell_type types[MOST_CELLS];
    json_t **rows; /* by their index in the table; NULL if left out */
    size_t next;   /* counts through the rows twice, the second time for the minor ones */
    size_t bytes;
};

static size_t row_count(const struct report_table *table)
{
    return table_is_shown(table) ? table_shown_rows(table)->count : 0;
}

static json_t *row_value(struct packing *packing, struct table_row *row)
{
    add_state_bar(row);
    json_t *cells = json_array();
    size_t column = 0;
    for (struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (cell->page_heading)
            cell->heading = cell->page_heading;
        if (!cell->heading)
            continue;
        if (column == json_array_size(packing->columns)) {
            packing->columns = value_append(packing->columns, column_of(cell));
            packing->types[column] = cell->type;
        }
        cells = value_append(cells, cell_value(row, cell, packing->types[column++]));
    }
    return cells;
}

/* False when out of memory. */
static bool try_next_row(struct packing *packing, size_t *room_bytes)
{
    const struct report_table *table = packing->table;
    size_t count = row_count(table), index = packing->next % count;
    struct table_row row;
    table_read(table, table_shown_rows(table), index, WITH_LABELS, &row);
    if (row.is_minor != (packing->next++ >= count))
        return true;
    json_t *cells = row_value(packing, &row);
    size_t bytes = script_json_bytes(cells) + strlen(",");
    if (bytes > *room_bytes) {
        json_decref(cells);
        packing->next = 2 * count;
        return true;
    }
    *room_bytes -= bytes;
    packing->bytes += bytes;
    packing->rows[index] = cells;
    return cells;
}

/* Each row goes to the table that has taken the least room. So short tables are whole, and long
 * ones share the rest equally. */
static bool choose_rows(struct packing *all, size_t count, size_t room_bytes)
{
    for (;;) {
        struct packing *least = NULL;
        for (struct packing *each = all; each < all + count; each++)
            if (each->next < 2 * row_count(each->table) && (!least || each->bytes < least->bytes))
                least = each;
        if (!least || !try_next_row(least, &room_bytes))
            return !least;
    }
}

static json_t *note_value(const void *item)
{
    const struct table_note *note = item;
    return OBJECT({"mark", value_text(note->mark)}, {"text", value_text(note->text)});
}

/* Takes over the packing's values. */
static json_t *table_value(const struct packing *packing)
{
    const struct report_table *table = packing->table;
    json_t *rows = json_array();
    for (size_t index = 0; packing->rows && index < row_count(table); index++)
        if (packing->rows[index])
            rows = value_append(rows, packing->rows[index]);
    const char *title = row_count(table) ? table->title : table->empty_title;
    size_t left_out = row_count(table) - json_array_size(rows);
    return OBJECT({"path", value_text(table->path)}, {"subject", value_text(table->subject)},
                  {"is_measured", json_boolean(table->form != TABLE_UNMEASURED)},
                  {"title", value_text(table_is_shown(table) ? title : NULL)},
                  {"introduction", value_text(table->introduction)},
                  {"notes", ARRAY(table->notes, table->note_count, note_value)},
                  {"columns", packing->columns}, {"rows", rows},
                  {"left_out", value_number(left_out)});
}

json_t *html_tables(const struct report_tables *tables, size_t room_bytes)
{
    struct arena arena = {0};
    struct packing *all = arena_array(&arena, tables->count, sizeof *all);
    size_t count = all ? tables->count : 0;
    for (size_t index = 0; index < count; index++) {
        const struct report_table *table = &tables->items[index];
        all[index] = (struct packing){
            table, json_array(), .rows = arena_array(&arena, row_count(table), sizeof(void *))};
    }
    json_t *packed =
        !arena.out_of_memory && choose_rows(all, count, room_bytes) ? json_array() : NULL;
    for (size_t index = 0; index < count; index++)
        packed = value_append(packed, table_value(&all[index]));
    arena_release(&arena);
    return packed;
}
