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

#endif
