#include "report/text/grid_major.h"

#include <string.h>

void grid_write_major(struct page *page, const struct grid *grid,
                      bool (*is_major)(const void *row, const void *context))
{
    char *rows = arena_array(&page->arena, grid->row_count, grid->row_bytes);
    if (!rows)
        return;
    size_t major = 0, minor = grid->row_count;
    for (size_t index = 0; index < grid->row_count; index++) {
        const char *row = (const char *)grid->rows + index * grid->row_bytes;
        size_t position =
            page->options.all_rows || is_major(row, grid->context) ? major++ : --minor;
        memcpy(rows + position * grid->row_bytes, row, grid->row_bytes);
    }
    struct grid sorted = *grid;
    sorted.rows = rows;
    sorted.row_limit = min_u64(major, grid->row_limit);
    if (major)
        grid_write(page, &sorted);
}
