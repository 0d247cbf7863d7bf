/* The text report's tables. A figure is never cut and a line never overflows the page: names give
 * way first, and columns that still do not fit continue in a block below. */
#ifndef MPIPROF_REPORT_RENDER_GRID_H
#define MPIPROF_REPORT_RENDER_GRID_H

#include "report/render/page.h"

enum { GRID_COLUMN_LIMIT = 40 };

enum grid_content {
    GRID_FIGURE, /* to the right */
    GRID_LABEL,  /* to the left; shortened only if very long */
    GRID_NAME,   /* to the left; takes the room that is left */
};

/* A column whose cells are all empty or unknown is left out. */
struct grid_column {
    const char *heading;
    enum grid_content content;
    bool starts_block;
};

struct grid {
    const char *title;
    const struct grid_column *columns;
    size_t column_count;
    size_t key_columns; /* the first ones, which every block repeats */

    const void *rows;
    size_t row_bytes;
    size_t row_count; /* a grid with none is left out */
    size_t row_limit; /* unless all rows were asked for */

    /* Sets one cell for each column, and may be called several times for a row. */
    void (*fill)(const void *row, const void *context, struct phrase *cells);
    const void *context;

    /* For saying how much the rows past the limit hold. Both may be NULL. */
    wide_int (*amount)(const void *row);
    struct phrase (*spell_amount)(wide_int amount);
};

#define GRID_COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)
#define GRID_ROWS(items, count) .rows = (items), .row_bytes = sizeof *(items), .row_count = (count)

void grid_write(struct page *page, const struct grid *grid);

#endif
