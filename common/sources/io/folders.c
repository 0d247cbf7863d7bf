#include "common/sources/io/folders.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/io/rows.h"

#include <limits.h>
#include <stdlib.h>

static int costliest_first(const void *left, const void *right)
{
    const struct io_file_row *a = *(void *const *)left, *b = *(void *const *)right;
    wide_int a_ns = numbers_sum(a->time_ns, a->before_init_ns);
    wide_int b_ns = numbers_sum(b->time_ns, b->before_init_ns);
    return a_ns != b_ns ? (a_ns < b_ns) - (a_ns > b_ns) : (a > b) - (a < b);
}

/* Returns whether the row has moved. */
static bool move_to_folder(struct profile *profile, struct io_file_row *row)
{
    char folder[PATH_MAX];
    text_copy(folder, sizeof folder, row->path);
    folder[io_folder_length(folder, strlen(folder))] = '\0';
    const char *path = string_pool_intern(&profile->strings, folder);
    if (!path || path == row->path || !io_path_is_folder(path))
        return false;
    row->path = path;
    row->ranks = UNKNOWN;
    row->writers = UNKNOWN;
    return true;
}

/* Of the rows of one rank, or with UNKNOWN of all. Files move first, and folders only if that is
 * not enough. */
static void group_by_folder(struct profile *profile, enum row_kind kind, int64_t rank, size_t kept)
{
    struct row_set *set = &profile->sets[kind];
    struct io_file_row **rows = set->count > 2 * kept ? calloc(set->count, sizeof(void *)) : NULL;
    for (bool moves_folders = false; rows; moves_folders = true) {
        size_t count = 0;
        for (size_t index = 0; index < set->count; index++) {
            struct io_file_row *row = (struct io_file_row *)set->rows + index;
            if (row->path && (rank == UNKNOWN || row->rank == rank))
                rows[count++] = row;
        }
        if (count <= 2 * kept)
            break;
        qsort(rows, count, sizeof(void *), costliest_first);
        bool has_moved = false;
        for (size_t index = kept; index < count; index++)
            if (moves_folders || !io_path_is_folder(rows[index]->path))
                has_moved |= move_to_folder(profile, rows[index]);
        row_set_normalize(set, profile->schemas[kind]);
        if (moves_folders && !has_moved)
            break;
    }
    free(rows);
}

void io_total_files(struct profile *profile, int64_t rank)
{
    const struct io_file_row *previous = NULL;
    bool has_written = false;
    FOR_EACH_ROW (io_file_row, file, profile, ROWS_IO_FILES) {
        if (file->rank != rank)
            continue;
        bool is_first = !previous || previous->path != file->path;
        has_written &= !is_first;
        struct io_file_row total = *file;
        if (file->path && !io_path_is_folder(file->path)) {
            total.ranks = is_first;
            total.writers = !has_written && file->writes > 0;
        }
        has_written |= file->writes > 0;
        previous = file;
        profile_add(profile, ROWS_IO_FILE_TOTALS, &total);
    }
    group_by_folder(profile, ROWS_IO_FILES, rank, IO_NAMES_PER_RANK);
}

void io_bound_files(struct profile *profile)
{
    group_by_folder(profile, ROWS_IO_FILE_TOTALS, UNKNOWN, IO_NAMES_PER_JOB);
    group_by_folder(profile, ROWS_IO_FILES, OTHER_RANKS, IO_NAMES_PER_JOB);
}
