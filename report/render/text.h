/* Any table as text. A figure is never cut and a line never overflows the page: names are cut
 * first, and columns that still do not fit continue in a block below. */
#ifndef MPIPROF_REPORT_RENDER_TEXT_H
#define MPIPROF_REPORT_RENDER_TEXT_H

#include "report/render/page.h"
#include "report/tables/table.h"

enum { MOST_TEXT_COLUMNS = 40 };

struct phrase text_of_cell(const struct cell *cell);

/* With its notes. Writes nothing for a table that people do not see. */
void text_table_write(struct page *page, const struct report_table *table);

enum excerpt_columns {
    MAIN_COLUMNS,      /* those of the first block, and the place that a row was called from */
    COLUMNS_TO_SPREAD, /* up to the end of the figures over ranks */
    ALL_COLUMNS
};

struct table_excerpt {
    /* `kept` counts the rows that it has kept so far. */
    bool (*keeps)(const struct table_row *row, size_t kept, const void *context);
    const void *context;
    enum excerpt_columns columns;
};

/* The same for some rows and columns. It gives the name by which --table shows the others. */
void text_excerpt_write(struct page *page, const struct report_table *table,
                        const struct table_excerpt *excerpt);

#endif
