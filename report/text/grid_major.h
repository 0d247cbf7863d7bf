/* Tables whose rows that matter most are not their first ones, such as trees. */
#ifndef MPIPROF_REPORT_TEXT_GRID_MAJOR_H
#define MPIPROF_REPORT_TEXT_GRID_MAJOR_H

#include "report/render/grid.h"

/* As grid_write(), but the rows that are not major are left out too, unless all were asked for. */
void grid_write_major(struct page *page, const struct grid *grid,
                      bool (*is_major)(const void *row, const void *context));

#endif
