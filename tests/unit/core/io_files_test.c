#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/sources/io/folders.h"
#include "common/sources/io/rows.h"
#include "tests/unit/unit.h"

enum { RANKS = 100000, RANKS_PER_PART = 10000, OWN_BYTES = 1000 };

static void add_write(struct profile *profile, const char *path, int64_t rank, int64_t bytes)
{
    struct io_file_row row = {
        path,       .rank = rank, .writes = 1, .bytes_written = bytes, .time_ns = bytes,
        .ranks = 1, .writers = 1};
    profile_add(profile, ROWS_IO_FILE_TOTALS, &row);
    row.rank = OTHER_RANKS;
    profile_add(profile, ROWS_IO_FILES, &row);
}

/* Every rank also adds a byte to a log. */
static void merge_job(struct profile *job, bool has_own_folder)
{
    profile_init(job);
    for (int rank = 0; rank < RANKS; rank++) {
        char path[64];
        snprintf(path, sizeof path, has_own_folder ? "/run/out/%d/data" : "/run/out/%d", rank);
        add_write(job, path, rank, OWN_BYTES);
        add_write(job, "/run/out/log", rank, 1);
        if ((rank + 1) % RANKS_PER_PART == 0) {
            profile_normalize(job);
            profile_cap_names(job);
        }
    }
}

static wide_int bytes_under(const struct profile *job, enum row_kind kind, const char *folder)
{
    wide_int bytes = 0;
    FOR_EACH_ROW (io_file_row, file, job, kind)
        bytes += strncmp(file->path, folder, strlen(folder)) == 0 ? file->bytes_written : 0;
    return bytes;
}

TEST(a_file_for_each_of_many_ranks_is_added_up_by_folder)
{
    for (int has_own_folder = 0; has_own_folder <= 1; has_own_folder++) {
        struct profile job;
        merge_job(&job, has_own_folder);
        for (enum row_kind kind = ROWS_IO_FILES; kind <= ROWS_IO_FILE_TOTALS; kind++) {
            CU_ASSERT(job.sets[kind].count <= (size_t)2 * IO_NAMES_PER_JOB);
            CU_ASSERT(bytes_under(&job, kind, "/run/out/") == (wide_int)RANKS * (OWN_BYTES + 1));
        }
        const struct io_file_row *log =
            profile_find(&job, ROWS_IO_FILE_TOTALS, &(struct io_file_row){.path = "/run/out/log"});
        const struct io_file_row *rest =
            profile_find(&job, ROWS_IO_FILE_TOTALS, &(struct io_file_row){.path = "/run/out/"});
        CU_ASSERT(log && log->ranks == RANKS && log->bytes_written == RANKS);
        CU_ASSERT(rest && rest->ranks == UNKNOWN);
        profile_release(&job);
    }
}
