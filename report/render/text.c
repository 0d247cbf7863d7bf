#include "report/render/text.h"

#include "common/base/text.h"
#include "report/base/figures.h"

#include <string.h>

enum { HEADING_COLUMNS = 40, GAP_COLUMNS = 2, LABEL_LIMIT_COLUMNS = 34, NAME_LEAST_COLUMNS = 12 };

static struct phrase spell_rate(double per_s)
{
    const char *prefix = " kMGTPE";
    for (; per_s >= 999.5 && prefix[1]; prefix++)
        per_s /= 1000;
    return phrase_format(*prefix == ' ' ? "%.3g" : "%.3g %c", per_s, *prefix);
}

static struct phrase spell_value(const struct cell *cell)
{
    switch (cell->type) {
    case CELL_TEXT:
        return phrase_text(cell->text);
    case CELL_FUNCTION:
        return phrase_function(&(struct source_place){.function = cell->text});
    case CELL_PLACE:
        return phrase_where(&cell->place);
    case CELL_RANK:
        return phrase_rank((int64_t)cell->number);
    case CELL_COUNT:
        return phrase_count(cell->number);
    case CELL_BYTES:
        return phrase_bytes(cell->number);
    case CELL_TIME:
    case CELL_NANOSECONDS:
        return phrase_time(cell->number);
    case CELL_SHARE:
        return phrase_share(cell->number, cell->whole);
    case CELL_FLAG:
        return phrase_text(cell->number ? "yes" : "no");
    case CELL_REAL:
        return phrase_format("%.3g", cell->real);
    case CELL_FACTOR:
        return phrase_efficiency(cell->real);
    case CELL_FRACTION:
        return phrase_format("%.3g%%", 100 * cell->real);
    case CELL_RATE:
        return spell_rate(cell->real);
    case CELL_BYTE_RATE:
        return cell->real >= 0x1p63
                   ? phrase_text(NULL)
                   : phrase_format("%s/s", phrase_bytes(figure_of(cell->real)).text);
    default:
        return phrase_number(cell->number);
    }
}

struct phrase text_of_cell(const struct cell *cell)
{
    int indent = 2 * (int)cell->indent;
    if (cell->label)
        return phrase_format("%*s%s", indent, "", cell->label);
    if (cell->blank_if_zero && cell->number == 0)
        return (struct phrase){""};
    if (!cell_is_known(cell))
        return (struct phrase){PHRASE_UNKNOWN};
    const char *lead = cell->sign ? (cell->sign < 0 ? "-" : "+") : cell->bound;
    if (!indent && !lead && !cell->estimated)
        return spell_value(cell);
    return phrase_format("%*s%s%s%s", indent, "", lead ? lead : "",
                         cell->estimated ? ESTIMATE_MARK : "", spell_value(cell).text);
}

/* The rows of a table that the text has room for, set in columns. */
struct grid {
    const struct report_table *table;
    const struct table_excerpt *excerpt; /* or NULL */
    size_t *indices;
    size_t row_count;
    struct cell left_out; /* the cost of the other rows */
    struct table_row first_row;
    const struct cell *columns[MOST_TEXT_COLUMNS]; /* its cells that have a heading */
    struct phrase headings[MOST_TEXT_COLUMNS];
    size_t column_count;
    bool lacks_columns;
};

/* A column whose cells are all empty or unknown gets a width of 0, and is not shown. */
struct widths {
    size_t of[MOST_TEXT_COLUMNS];
};

/* It goes to the left, and is shortened only if very long. */
static bool is_label(const struct cell *cell)
{
    return !cell->can_be_cut &&
           (cell->type == CELL_TEXT || cell->type == CELL_PLACE || cell->type == CELL_FLAG);
}

static void add_cost(struct cell *sum, const struct cell *cost)
{
    if (!cost || cost->number == UNKNOWN)
        return;
    sum->type = cost->type;
    sum->number = numbers_sum(figure_max(sum->number, 0), cost->number);
}

static void choose_rows(struct page *page, struct grid *grid)
{
    const struct report_table *table = grid->table;
    const struct row_list *rows = table_shown_rows(table);
    const struct table_excerpt *excerpt = grid->excerpt;
    bool takes_all = page->options.all_rows && !excerpt;
    size_t limit = rows->count;
    if (table->row_limit && !takes_all && !excerpt)
        limit = min_u64(limit, table->row_limit);
    grid->indices = arena_array(&page->arena, limit, sizeof(size_t));
    for (size_t index = 0; grid->indices && index < rows->count; index++) {
        struct table_row row;
        if (grid->row_count == limit && !table->sums_cost)
            break;
        if (!takes_all)
            table_read(table, rows, index, WITHOUT_LABELS, &row);
        if (takes_all || (excerpt ? excerpt->keeps(&row, grid->row_count, excerpt->context)
                                  : grid->row_count < limit && !row.is_minor))
            grid->indices[grid->row_count++] = index;
        else if (table->sums_cost)
            add_cost(&grid->left_out, row_cell_with_role(&row, CELL_COST));
    }
}

static void fill_row(const struct grid *grid, size_t index, struct phrase *cells)
{
    struct table_row row;
    table_read(grid->table, table_shown_rows(grid->table), grid->indices[index], WITH_LABELS, &row);
    size_t column = 0;
    for (size_t cell = 0; cell < row.count && column < grid->column_count; cell++)
        if (row.cells[cell].heading)
            cells[column++] = text_of_cell(&row.cells[cell]);
    while (column < grid->column_count)
        cells[column++].text[0] = '\0';
}

static struct widths natural_widths(const struct grid *grid)
{
    struct widths widths = {0};
    for (size_t index = 0; index < grid->row_count; index++) {
        struct phrase cells[MOST_TEXT_COLUMNS];
        fill_row(grid, index, cells);
        for (size_t column = 0; column < grid->column_count; column++)
            if (strcmp(cells[column].text, PHRASE_UNKNOWN) != 0)
                widths.of[column] = max_u64(widths.of[column], strlen(cells[column].text));
    }
    for (size_t column = 0; column < grid->column_count; column++) {
        if (widths.of[column] || column == 0)
            widths.of[column] = max_u64(widths.of[column], strlen(grid->headings[column].text));
        if (is_label(grid->columns[column]))
            widths.of[column] = min_u64(widths.of[column], LABEL_LIMIT_COLUMNS);
    }
    return widths;
}

static size_t least_width(const struct grid *grid, const struct widths *natural, size_t column)
{
    return grid->columns[column]->can_be_cut ? min_u64(natural->of[column], NAME_LEAST_COLUMNS)
                                             : natural->of[column];
}

static size_t line_width(const struct widths *widths)
{
    size_t sum = 0;
    for (size_t column = 0; column < MOST_TEXT_COLUMNS; column++)
        sum += widths->of[column] ? widths->of[column] + GAP_COLUMNS : 0;
    return excess_u64(sum, GAP_COLUMNS);
}

/* Shares the spare room evenly between the names that can use it. */
static void widen_names(struct widths *block, const struct widths *natural)
{
    size_t spare = excess_u64(PAGE_COLUMNS, line_width(block));
    for (size_t before = 0; spare != before;) {
        before = spare;
        for (size_t column = 0; column < MOST_TEXT_COLUMNS && spare > 0; column++)
            if (block->of[column] && block->of[column] < natural->of[column]) {
                block->of[column]++;
                spare--;
            }
    }
}

/* Lays out the keys and the columns from *next that fit, and moves *next past them. Returns false
 * if no column is left to show. */
static bool next_block(const struct grid *grid, const struct widths *natural, size_t *next,
                       struct widths *block)
{
    *block = (struct widths){0};
    for (size_t column = 0; column < max_u64(grid->table->key_columns, 1); column++)
        block->of[column] = least_width(grid, natural, column);
    bool has_columns = false;
    for (; *next < grid->column_count; ++*next) {
        size_t width = least_width(grid, natural, *next);
        bool overflows = width && line_width(block) + GAP_COLUMNS + width > PAGE_COLUMNS;
        if (has_columns && (overflows || grid->columns[*next]->starts_block))
            break;
        block->of[*next] = width;
        has_columns |= width > 0;
    }
    widen_names(block, natural);
    return has_columns;
}

static void write_line(struct page *page, const struct grid *grid, const struct widths *block,
                       const struct phrase *cells)
{
    char line[2 * PAGE_COLUMNS] = "";
    for (size_t column = 0; column < grid->column_count; column++) {
        int width = (int)block->of[column];
        bool is_figure = !grid->columns[column]->can_be_cut && !is_label(grid->columns[column]);
        if (width)
            text_append(line, sizeof line, "%*s%*s", is_figure ? width : -width,
                        phrase_keep_end(cells[column], block->of[column]).text, GAP_COLUMNS, "");
    }
    size_t length = strlen(line);
    while (length > 0 && line[length - 1] == ' ')
        length--;
    fprintf(page->stream, "%.*s\n", (int)length, line);
}

static void write_block(struct page *page, const struct grid *grid, const struct widths *block)
{
    struct phrase cells[MOST_TEXT_COLUMNS];
    write_line(page, grid, block, grid->headings);
    for (size_t index = 0; index < grid->row_count; index++) {
        fill_row(grid, index, cells);
        write_line(page, grid, block, cells);
    }
}

static bool ends_before(const struct grid *grid, const struct cell *next)
{
    bool is_spread = next->role == CELL_SPREAD;
    if (grid->excerpt->columns == MAIN_COLUMNS)
        return is_spread || (next->starts_block && next->type != CELL_PLACE);
    return grid->excerpt->columns == COLUMNS_TO_SPREAD && !is_spread &&
           grid->columns[grid->column_count - 1]->role == CELL_SPREAD;
}

static void write_rows(struct page *page, struct grid *grid)
{
    const struct table_row *first_row = &grid->first_row;
    table_read(grid->table, table_shown_rows(grid->table), grid->indices[0], WITHOUT_LABELS,
               &grid->first_row);
    for (const struct cell *cell = first_row->cells; cell < first_row->cells + first_row->count;
         cell++) {
        if (!cell->heading || grid->column_count == MOST_TEXT_COLUMNS)
            continue;
        if (grid->excerpt && grid->column_count && ends_before(grid, cell)) {
            grid->lacks_columns = true;
            break;
        }
        grid->headings[grid->column_count] =
            phrase_keep_end(phrase_text(cell->heading), HEADING_COLUMNS);
        grid->columns[grid->column_count++] = cell;
    }
    page_heading(page, grid->table->title);
    struct widths natural = natural_widths(grid), block;
    size_t next = max_u64(grid->table->key_columns, 1);
    for (bool first = true; next_block(grid, &natural, &next, &block) || first; first = false) {
        if (!first)
            fputc('\n', page->stream);
        write_block(page, grid, &block);
    }
}

static void write_left_out(struct page *page, const struct grid *grid, size_t count)
{
    const char *noun = grid->table->cost_noun;
    const struct cell *cost = &grid->left_out;
    struct phrase what = count ? phrase_count_of((int64_t)count, "more row") : phrase_text("");
    if (cell_is_known(cost))
        text_append(what.text, sizeof what.text, ", with %s in all",
                    (noun ? phrase_count_of(cost->number, noun) : spell_value(cost)).text);
    if (grid->lacks_columns)
        text_append(what.text, sizeof what.text, "%ssome columns", count ? ", and " : "");
    if (grid->excerpt) {
        page_paragraph(page, "", "Left out: %s. See --table %s.", what.text, grid->table->path);
        return;
    }
    fprintf(page->stream, "Left out: %s. To see every row:\n", what.text);
    page_command_for_all(page);
}

void text_table_write(struct page *page, const struct report_table *table)
{
    text_excerpt_write(page, table, NULL);
}

void text_excerpt_write(struct page *page, const struct report_table *table,
                        const struct table_excerpt *excerpt)
{
    if (!table_is_shown(table))
        return;
    if (table->introduction) {
        fputc('\n', page->stream);
        page_paragraph(page, "", "%s", table->introduction);
    }
    struct grid *grid = arena_array(&page->arena, 1, sizeof *grid);
    if (!grid)
        return;
    grid->table = table;
    grid->excerpt = excerpt;
    grid->left_out = (struct cell){COUNT(UNKNOWN)};
    choose_rows(page, grid);
    size_t left_out = table_shown_rows(table)->count - grid->row_count;
    if (grid->row_count > 0)
        write_rows(page, grid);
    else if (table->empty_title)
        page_heading(page, table->empty_title);
    if (grid->row_count > 0 && (left_out > 0 || grid->lacks_columns))
        write_left_out(page, grid, left_out);
    for (size_t index = 0; index < table->note_count; index++)
        page_paragraph(page, table->notes[index].mark, "%s", table->notes[index].text);
}
