/* Sets cells of text in columns. A figure is never cut and a line never overflows the page: names
 * give way first, and columns that still do not fit continue in a block below. */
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
    const struct grid_column *columns;
    size_t column_count;
    size_t key_columns; /* the first ones, which every block repeats */
    size_t row_count;
    /* Sets the row's cells, which start empty. It may be called several times for a row. */
    void (*fill)(size_t row, const void *context, struct phrase *cells);
    const void *context;
};

void grid_write(struct page *page, const struct grid *grid);

#endif
