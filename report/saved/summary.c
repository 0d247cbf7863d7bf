#include "report/saved/summary.h"

#include "common/base/text.h"
#include "report/saved/cells.h"
#include "report/saved/saved.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define ROW struct summary_row
DEFINE_SCHEMA(summary, OPTIONAL(command, MIN), REQUIRED(end, MIN), OPTIONAL(batch_job, MIN),
              OPTIONAL(launch, MIN), OPTIONAL(started_unix_s, MIN), REQUIRED(ranks, MIN),
              REQUIRED(missing_ranks, MIN), OPTIONAL(hosts, MIN), REQUIRED(wall_ns, MIN),
              OPTIONAL(cores, MIN), OPTIONAL(core_ns, MIN), OPTIONAL(lost_ns, MIN),
              OPTIONAL(kind, MIN), OPTIONAL(title, MIN), OPTIONAL(function, MIN),
              OPTIONAL(file, MIN), OPTIONAL(line, MIN), OPTIONAL(gain_ns, MIN),
              OPTIONAL(withheld, MIN));
#undef ROW

enum { CHUNK_BYTES = 64 << 10 };

/* Returns the length, after which the buffer gets a terminator. */
static size_t read_chunk(int file, off_t from, off_t to, char chunk[CHUNK_BYTES + 1])
{
    ssize_t bytes = pread(file, chunk, min_u64((uint64_t)(to - from), CHUNK_BYTES), from);
    bytes = bytes > 0 ? bytes : 0;
    chunk[bytes] = '\0';
    return (size_t)bytes;
}

/* Returns the version, or 0 unless the first `bytes` have that checksum. */
static int check_start(int file, off_t bytes, unsigned long checksum)
{
    char chunk[CHUNK_BYTES + 1];
    unsigned long found = 0, version = 0;
    for (off_t done = 0; done < bytes;) {
        size_t length = read_chunk(file, done, bytes, chunk);
        if (done == 0 && text_starts_with(chunk, SAVED_OPENING))
            version = strtoul(chunk + strlen(SAVED_OPENING), NULL, 10);
        /* JSON has no zero byte, and a sparse file could have gigabytes of them. */
        if (length == 0 || strlen(chunk) != length || version == 0 || version > SAVED_VERSION)
            return 0;
        found = crc32(found, (const Bytef *)chunk, (uInt)length);
        done += (off_t)length;
    }
    return found == checksum ? (int)version : 0;
}

static bool read_row(const char *text, size_t length, struct summary_row *summary,
                     struct profile *texts)
{
    json_t *object = json_loadb(text, length, 0, NULL);
    bool is_read = json_is_object(object);
    FOR_EACH_COLUMN (column, &summary_schema)
        is_read =
            is_read && !saved_cell_read(column, object, column->name,
                                        json_object_get(object, column->name), summary, texts);
    is_read = is_read && row_intern_texts(&summary_schema, summary, &texts->strings);
    json_decref(object);
    return is_read;
}

int summary_read(int file, struct summary_row *summary, struct profile *texts)
{
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size > SAVED_LIMIT_BYTES)
        return 0;
    char tail[CHUNK_BYTES + 1], *rest;
    off_t tail_start = (off_t)excess_u64((uint64_t)status.st_size, CHUNK_BYTES);
    size_t length = read_chunk(file, tail_start, status.st_size, tail);
    const char *row = strstr(tail, SUMMARY_OPENING);
    const char *row_end = row ? strstr(row, CHECKSUM_OPENING) : NULL;
    if (!row_end || strlen(tail) != length)
        return 0;
    row += strlen(SUMMARY_OPENING);
    const char *digits = row_end + strlen(CHECKSUM_OPENING);
    unsigned long checksum = strtoul(digits, &rest, 10);
    int version =
        strcmp(rest, "}\n") == 0 ? check_start(file, tail_start + (digits - tail), checksum) : 0;
    return version && read_row(row, (size_t)(row_end - row), summary, texts) ? version : 0;
}
