#include "report/base/source_text.h"

#include "common/base/hash.h"
#include "common/base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MOST_SOURCE_BYTES = 64 << 20 };

static size_t count_line_ends(const char *bytes)
{
    size_t count = 0;
    for (; *bytes; bytes++)
        count += *bytes == '\n' || *bytes == '\r';
    return count;
}

static bool is_blank(const char *line)
{
    return line[strspn(line, " \t")] == '\0';
}

static void split_lines(struct source_text *text, char *bytes)
{
    while (*bytes) {
        char *end = bytes + strcspn(bytes, "\r\n");
        text->lines[text->line_count++] = bytes;
        bytes = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
    }
    while (text->line_count && is_blank(text->lines[text->line_count - 1]))
        text->line_count--;
}

static int64_t checksum_of(const struct source_text *text)
{
    uint64_t hash = 0;
    for (size_t index = 0; index < text->line_count; index++)
        for (const char *byte = text->lines[index]; *byte; byte++)
            if (*byte != ' ' && *byte != '\t')
                hash = hash_add(hash, index << 8 | (unsigned char)*byte);
    return checksum_of_hash(hash);
}

const char *source_text_read(struct source_text *text, const char *path, struct arena *arena)
{
    *text = (struct source_text){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "not a regular file";
    if (status.st_size > MOST_SOURCE_BYTES)
        return "larger than 64 MiB";
    size_t size = (size_t)status.st_size;
    char *bytes = arena_array(arena, size + 1, 1);
    if (!bytes)
        return strerror(ENOMEM);
    errno = EIO;
    if (text_read_file(path, bytes, size + 1) != size)
        return strerror(errno);
    if (strlen(bytes) != size)
        return "it has null bytes, so is not text as a compiler reads it";
    text->lines = arena_array(arena, count_line_ends(bytes) + 1, sizeof *text->lines);
    if (!text->lines)
        return strerror(ENOMEM);
    split_lines(text,
                bytes + (text_starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    text->written = status.st_mtim;
    text->checksum = checksum_of(text);
    return NULL;
}
