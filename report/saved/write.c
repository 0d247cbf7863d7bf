/* Streams a profile out, one row or block a line, so that saving needs no memory of its own. The
 * time bins of one thing share a row's line, on which each figure is an array. */
#include "report/saved/saved.h"

#include "common/profile/registry.h"
#include "report/saved/cells.h"
#include "report/saved/packed.h"
#include "report/saved/summary.h"

#include <errno.h>
#include <zlib.h>

/* So many lines are about 6 MiB. Short tables stay as rows even then, for people and scripts. */
enum { MOST_UNPACKED_LINES = 20000, MOST_SHORT_ROWS = 256 };

/* How many bins lie between two rows, or a negative number if they cannot share a line. */
static int64_t bins_between(const struct schema *schema, const void *row, const void *next)
{
    enum { LONGEST_GAP = 32 };
    const struct column *bin = column_with_role(schema, ROLE_TIME_BIN);
    FOR_EACH_COLUMN (column, schema)
        if (column->rule == MERGE_KEY && column != bin && column_order(column, row, next) != 0)
            return -1;
    int64_t width_ns = *column_number(bin + 1, row);
    if (!column_is_known(bin, row) || width_ns <= 0)
        return -1;
    int64_t gap = (*column_number(bin, next) - *column_number(bin, row)) / width_ns - 1;
    return gap <= LONGEST_GAP ? gap : -1;
}

/* The rows that share a line with the first: the later time bins of the same thing. */
static size_t count_bins(const struct profile *profile, enum row_kind kind, size_t first)
{
    const struct schema *schema = schema_of(kind);
    size_t end = first + 1;
    while (column_with_role(schema, ROLE_TIME_BIN) && end < profile->sets[kind].count &&
           bins_between(schema, profile_row(profile, kind, end - 1),
                        profile_row(profile, kind, end)) >= 0)
        end++;
    return end - first;
}

static bool write_bins(const struct schema *schema, const struct column *column, const char *row,
                       size_t count, FILE *stream)
{
    fputc('[', stream);
    for (; count > 1; count--, row += schema->row_bytes) {
        saved_cell_write(column, row, stream);
        fputc_unlocked(',', stream);
        for (int64_t gap = bins_between(schema, row, row + schema->row_bytes); gap > 0; gap--)
            fputs("null,", stream);
    }
    return saved_cell_write(column, row, stream) && fputc(']', stream) != EOF;
}

static bool write_line(const struct schema *schema, const void *row, size_t count, FILE *stream)
{
    bool has_bins = column_with_role(schema, ROLE_TIME_BIN);
    FOR_EACH_COLUMN (column, schema) {
        fputs_unlocked(column == schema->columns ? "{\"" : ", \"", stream);
        fputs_unlocked(column->name, stream);
        fputs_unlocked("\": ", stream);
        if (has_bins && column->rule != MERGE_KEY ? !write_bins(schema, column, row, count, stream)
                                                  : !saved_cell_write(column, row, stream))
            return false;
    }
    return fputc('}', stream) != EOF;
}

static bool is_large(const struct profile *profile)
{
    size_t lines = 0;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        for (size_t index = 0; index < profile->sets[kind].count;
             index += count_bins(profile, kind, index))
            if (++lines > MOST_UNPACKED_LINES)
                return true;
    return false;
}

static bool write_table(const struct profile *profile, enum row_kind kind, bool packs, FILE *stream)
{
    const struct schema *schema = schema_of(kind);
    const struct row_set *set = &profile->sets[kind];
    packs &= set->count > MOST_SHORT_ROWS;
    fprintf(stream, ",\n\"%s\": [", schema->name);
    for (size_t index = 0, count; index < set->count; index += count) {
        fputs(index ? ",\n  " : "\n  ", stream);
        count = packs ? block_write(set, schema, index, stream) : count_bins(profile, kind, index);
        if (count == 0 || ferror(stream) ||
            (!packs && !write_line(schema, row_set_at(set, schema, index), count, stream)))
            return false;
    }
    return fputc(']', stream) != EOF;
}

static bool write_tables(const struct profile *profile, const struct summary_row *summary,
                         bool packs, FILE *stream)
{
    fprintf(stream, SAVED_OPENING "%d", packs ? SAVED_PACKED_VERSION : SAVED_ROWS_VERSION);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!write_table(profile, kind, packs, stream))
            return false;
    return !summary || (fputs(SUMMARY_OPENING, stream) != EOF &&
                        write_line(&summary_schema, summary, 1, stream) &&
                        fputs(CHECKSUM_OPENING, stream) != EOF);
}

struct summed_stream {
    FILE *stream;
    unsigned long checksum;
    int error; /* the first */
};

static ssize_t pass_on(void *cookie, const char *bytes, size_t count)
{
    struct summed_stream *summed = cookie;
    summed->checksum = crc32(summed->checksum, (const Bytef *)bytes, (uInt)count);
    if (!summed->error && fwrite(bytes, 1, count, summed->stream) != count)
        summed->error = errno ? errno : EIO;
    return summed->error ? 0 : (ssize_t)count;
}

bool saved_write(const struct profile *profile, const struct summary_row *summary,
                 enum packing packing, FILE *stream)
{
    struct summed_stream summed = {stream, 0, 0};
    FILE *summing = fopencookie(&summed, "w", (cookie_io_functions_t){.write = pass_on});
    if (!summing)
        return false;
    bool packs = packing == PACK_ALWAYS || (packing == PACK_IF_LARGE && is_large(profile));
    bool written = write_tables(profile, summary, packs, summing);
    if (fclose(summing) != 0 || !written || summed.error) {
        errno = summed.error ? summed.error : ENOMEM;
        return false;
    }
    if (summary)
        fprintf(stream, "%lu", summed.checksum);
    fputs("}\n", stream);
    return fflush(stream) == 0 && !ferror(stream);
}
