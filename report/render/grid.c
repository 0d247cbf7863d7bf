#include "report/render/grid.h"

#include "common/base/text.h"

#include <string.h>

enum { GAP_COLUMNS = 2, LABEL_LIMIT_COLUMNS = 34, NAME_LEAST_COLUMNS = 12 };

/* A column of width 0 is not shown. */
struct widths {
    size_t of[GRID_COLUMN_LIMIT];
};

static void fill_row(const struct grid *grid, size_t row, struct phrase *cells)
{
    for (size_t column = 0; column < grid->column_count; column++)
        cells[column].text[0] = '\0';
    grid->fill(row, grid->context, cells);
}

static struct widths natural_widths(const struct grid *grid)
{
    struct widths widths = {0};
    for (size_t index = 0; index < grid->row_count; index++) {
        struct phrase cells[GRID_COLUMN_LIMIT];
        fill_row(grid, index, cells);
        for (size_t column = 0; column < grid->column_count; column++)
            if (strcmp(cells[column].text, PHRASE_UNKNOWN) != 0)
                widths.of[column] = max_u64(widths.of[column], strlen(cells[column].text));
    }
    for (size_t column = 0; column < grid->column_count; column++) {
        if (widths.of[column] || column == 0)
            widths.of[column] = max_u64(widths.of[column], strlen(grid->columns[column].heading));
        if (grid->columns[column].content == GRID_LABEL)
            widths.of[column] = min_u64(widths.of[column], LABEL_LIMIT_COLUMNS);
    }
    return widths;
}

static size_t least_width(const struct grid *grid, const struct widths *natural, size_t column)
{
    bool gives_way = grid->columns[column].content == GRID_NAME;
    return gives_way ? min_u64(natural->of[column], NAME_LEAST_COLUMNS) : natural->of[column];
}

static size_t line_width(const struct widths *widths)
{
    size_t sum = 0;
    for (size_t column = 0; column < GRID_COLUMN_LIMIT; column++)
        sum += widths->of[column] ? widths->of[column] + GAP_COLUMNS : 0;
    return excess_u64(sum, GAP_COLUMNS);
}

/* Shares the spare room evenly between the names that can use it. */
static void widen_names(struct widths *block, const struct widths *natural)
{
    size_t spare = excess_u64(PAGE_COLUMNS, line_width(block));
    for (size_t before = 0; spare != before;) {
        before = spare;
        for (size_t column = 0; column < GRID_COLUMN_LIMIT && spare > 0; column++)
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
    for (size_t column = 0; column < grid->key_columns; column++)
        block->of[column] = least_width(grid, natural, column);
    bool has_columns = false;
    for (; *next < grid->column_count; ++*next) {
        size_t width = least_width(grid, natural, *next);
        bool overflows = width && line_width(block) + GAP_COLUMNS + width > PAGE_COLUMNS;
        if (has_columns && (overflows || grid->columns[*next].starts_block))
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
        if (width)
            text_append(line, sizeof line, "%*s%*s",
                        grid->columns[column].content == GRID_FIGURE ? width : -width,
                        phrase_keep_end(cells[column], block->of[column]).text, GAP_COLUMNS, "");
    }
    size_t length = strlen(line);
    while (length > 0 && line[length - 1] == ' ')
        length--;
    fprintf(page->stream, "%.*s\n", (int)length, line);
}

static void write_block(struct page *page, const struct grid *grid, const struct widths *block)
{
    struct phrase cells[GRID_COLUMN_LIMIT];
    for (size_t column = 0; column < grid->column_count; column++)
        cells[column] = phrase_text(grid->columns[column].heading);
    write_line(page, grid, block, cells);
    for (size_t index = 0; index < grid->row_count; index++) {
        fill_row(grid, index, cells);
        write_line(page, grid, block, cells);
    }
}

void grid_write(struct page *page, const struct grid *grid)
{
    struct widths natural = natural_widths(grid), block;
    size_t next = grid->key_columns;
    for (bool first = true; next_block(grid, &natural, &next, &block) || first; first = false) {
        if (!first)
            fputc('\n', page->stream);
        write_block(page, grid, &block);
    }
}
