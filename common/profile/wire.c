/* The form: each schema's column count and row count, then its rows, cell by cell. A number is
 * stored plus one, seven bits to a byte. A text is a tag, followed by its bytes if it is new. */
#include "common/profile/wire.h"

#include "common/profile/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum text_tag { TEXT_AS_IN_ROW_ABOVE, TEXT_UNKNOWN, TEXT_NEW };

enum { MORE_BYTES = 0x80, BITS_PER_BYTE = 7 };

__extension__ typedef unsigned __int128 wire_number;

static void put_number(FILE *stream, wire_number number)
{
    for (; number >= MORE_BYTES; number >>= BITS_PER_BYTE)
        putc_unlocked((int)(number % MORE_BYTES) | MORE_BYTES, stream);
    putc_unlocked((int)number, stream);
}

static void put_cell(FILE *stream, const struct column *column, const void *row, const void *above)
{
    if (column->type != COLUMN_TEXT) {
        put_number(stream, (wire_number)column_value(column, row) + 1);
        return;
    }
    const char *text = *column_text(column, row);
    if (above && text == *column_text(column, above)) {
        put_number(stream, TEXT_AS_IN_ROW_ABOVE);
    } else if (!text) {
        put_number(stream, TEXT_UNKNOWN);
    } else {
        put_number(stream, TEXT_NEW);
        fwrite(text, 1, strlen(text) + 1, stream);
    }
}

char *profile_encode(const struct profile *profile, size_t *bytes)
{
    char *encoded = NULL;
    FILE *stream = open_memstream(&encoded, bytes);
    if (!stream)
        return NULL;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = schema_of(kind);
        put_number(stream, schema->column_count);
        put_number(stream, profile->sets[kind].count);
        const void *above = NULL;
        for (size_t index = 0; index < profile->sets[kind].count; index++) {
            const void *row = profile_row(profile, kind, index);
            for (size_t column = 0; column < schema->column_count; column++)
                put_cell(stream, &schema->columns[column], row, above);
            above = row;
        }
    }
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return encoded;
    free(encoded);
    return NULL;
}

struct cursor {
    const char *next;
    const char *end;
    bool failed;
};

static wire_number take_number(struct cursor *cursor)
{
    wire_number number = 0;
    for (int shift = 0; shift < 128 && cursor->next < cursor->end; shift += BITS_PER_BYTE) {
        unsigned char byte = (unsigned char)*cursor->next++;
        number |= (wire_number)(byte % MORE_BYTES) << shift;
        if (byte < MORE_BYTES)
            return number;
    }
    cursor->failed = true;
    return 0;
}

/* `row` still holds the row above. */
static void take_cell(struct cursor *cursor, const struct column *column, void *row)
{
    wire_number number = take_number(cursor);
    if (column->type != COLUMN_TEXT) {
        cursor->failed |= number > (wire_number)column_limit(column) + 1;
        column_set_value(column, row, cursor->failed ? UNKNOWN : (wide_int)number - 1);
    } else if (number == TEXT_UNKNOWN) {
        *column_text(column, row) = NULL;
    } else if (number != TEXT_AS_IN_ROW_ABOVE) {
        const char *terminator = memchr(cursor->next, '\0', (size_t)(cursor->end - cursor->next));
        if (number != TEXT_NEW || !terminator) {
            cursor->failed = true;
            return;
        }
        *column_text(column, row) = cursor->next;
        cursor->next = terminator + 1;
    }
}

static void take_rows(struct cursor *cursor, struct profile *profile, enum row_kind kind)
{
    const struct schema *schema = schema_of(kind);
    if (take_number(cursor) != schema->column_count)
        cursor->failed = true;
    union any_row row = {{0}};
    for (wire_number left = take_number(cursor); left > 0 && !cursor->failed; left--) {
        for (size_t column = 0; column < schema->column_count; column++)
            take_cell(cursor, &schema->columns[column], &row);
        profile_add(profile, kind, &row);
    }
}

bool profile_decode(struct profile *profile, const char *encoded, size_t bytes)
{
    struct cursor cursor = {encoded, encoded + bytes, false};
    size_t counts_before[ROW_KIND_COUNT];
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        counts_before[kind] = profile->sets[kind].count;
        take_rows(&cursor, profile, kind);
    }
    if (!cursor.failed && cursor.next == cursor.end)
        return true;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        profile->sets[kind].count = counts_before[kind];
    return false;
}
