#include "common/sources/python/objects.h"

#include "common/base/table.h"

/* A hash runs at every MPI call, so it takes only the start of a longer line table. */
enum { HASHED_TABLE_BYTES = 128, HASHED_STRING_BYTES = 4096, CHUNK_BYTES = 256 };

struct span {
    uintptr_t start;
    size_t bytes;
    unsigned width; /* of a character; 0 if the object cannot be read */
};

ALWAYS_INLINE struct span span_of_string(struct python_walk *walk, uintptr_t string)
{
    const struct python_layout *layout = &walk->python->layout;
    char room[STRING_STATE + 1];
    const char *view = python_view(&walk->memory, walk->memory.objects, string, sizeof room, room);
    if (UNLIKELY(!view))
        return (struct span){0};
    unsigned state = byte_at(view + STRING_STATE);
    size_t length = word_at(view + OBJECT_LENGTH);
    if (LIKELY((state & STRING_IS_COMPACT) && (state & STRING_IS_ASCII)))
        return (struct span){string + layout->ascii_data, length, 1};
    unsigned width = state >> STRING_WIDTH_SHIFT & STRING_WIDTH_MASK;
    uintptr_t start = string + layout->compact_data;
    if (!(state & STRING_IS_COMPACT)) {
        view = python_view(&walk->memory, walk->memory.objects, start, sizeof start, room);
        start = view ? word_at(view) : 0;
    }
    return (struct span){start, length * width,
                         start && (width == 1 || width == 2 || width == 4) ? width : 0};
}

ALWAYS_INLINE struct span span_of_bytes(struct python_walk *walk, uintptr_t object)
{
    size_t room;
    const char *length = python_view(&walk->memory, walk->memory.objects, object + OBJECT_LENGTH,
                                     sizeof room, &room);
    return length ? (struct span){object + BYTES_DATA, word_at(length), 1} : (struct span){0};
}

/* The products do not wait for each other. */
ALWAYS_INLINE uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash << 23 | hash >> 41) + word * GOLDEN_MULTIPLIER;
}

ALWAYS_INLINE uint64_t hash_chunk(uint64_t hash, const char *view, size_t bytes)
{
    const char *end = view + bytes;
    if (bytes < sizeof hash) {
        uint64_t word = 0;
        while (view < end)
            word = word << 8 | byte_at(view++);
        return mix(hash, word);
    }
    for (; view < end - sizeof hash; view += sizeof hash)
        hash = mix(hash, word_at(view));
    return mix(hash, word_at(end - sizeof hash));
}

static NOT_INLINE uint64_t hash_carefully(struct python_memory *memory, uint64_t hash,
                                          uintptr_t start, size_t bytes)
{
    for (size_t count = 0; bytes; bytes -= count, start += count) {
        char room[CHUNK_BYTES];
        count = min_u64(bytes, sizeof room);
        const char *view = python_view(memory, memory->objects, start, count, room);
        if (!view)
            return 0;
        hash = hash_chunk(hash, view, count);
    }
    return hash | 1;
}

ALWAYS_INLINE uint64_t hash_span(struct python_memory *memory, struct span span, size_t most_bytes)
{
    if (UNLIKELY(!span.width))
        return 0;
    /* The address makes up for the part that is left out. */
    uint64_t hash = mix(span.bytes > most_bytes ? span.start : span.width, span.bytes);
    size_t bytes = min_u64(span.bytes, most_bytes);
    if (UNLIKELY(memory->objects != ACCESS_DIRECT))
        return hash_carefully(memory, hash, span.start, bytes);
    return hash_chunk(hash, python_view(memory, ACCESS_DIRECT, span.start, bytes, NULL), bytes) | 1;
}

uint64_t python_hash_string(struct python_walk *walk, uintptr_t string)
{
    return hash_span(&walk->memory, span_of_string(walk, string), HASHED_STRING_BYTES);
}

uint64_t python_hash_line_table(struct python_walk *walk, uintptr_t table)
{
    return hash_span(&walk->memory, span_of_bytes(walk, table), HASHED_TABLE_BYTES);
}

/* Returns how many bytes it took. */
static size_t encode(uint32_t character, unsigned char bytes[4])
{
    /* Python keeps a byte of a file's name that is not UTF-8 as one of these. */
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        bytes[0] = (unsigned char)character;
        return 1;
    }
    size_t count = 2 + (character >= 0x800) + (character >= 0x10000);
    for (size_t index = count; --index > 0; character >>= 6)
        bytes[index] = 0x80 | (character & 0x3f);
    bytes[0] = (unsigned char)(0xf00 >> count | character);
    return count;
}

bool python_read_string(struct python_walk *walk, uintptr_t string, char *text, size_t size)
{
    struct span span = span_of_string(walk, string);
    struct python_bytes data;
    python_bytes_begin(&data, &walk->memory, span.start, span.bytes);
    size_t length = 0;
    for (size_t at = 0; span.width && at < span.bytes; at += span.width) {
        uint32_t character = 0;
        for (unsigned part = 0; part < span.width; part++) {
            int byte = python_bytes_next(&data);
            if (byte < 0)
                return false;
            character |= (uint32_t)byte << 8 * part;
        }
        unsigned char bytes[4];
        size_t count = encode(character, bytes);
        if (length + count >= size)
            break;
        for (size_t index = 0; index < count; index++)
            text[length++] = (char)bytes[index];
    }
    text[length] = '\0';
    return span.width != 0;
}

/* An entry of a line table. */
struct stretch {
    int64_t bytes; /* of bytecode; negative past the table's end */
    int64_t line_step;
};

/* See Objects/lnotab_notes.txt in CPython 3.10. */
static struct stretch next_pair(struct python_bytes *table)
{
    int bytes = python_bytes_next(table), step = python_bytes_next(table);
    return (struct stretch){step < 0 ? -1 : bytes, (int8_t)step == INT8_MIN ? 0 : (int8_t)step};
}

static int64_t next_signed(struct python_bytes *table)
{
    enum { BITS = 6, HAS_MORE = 1 << BITS, MOST_BITS = 32 };
    int64_t value = 0;
    for (int shift = 0, byte = HAS_MORE; (byte & HAS_MORE) && shift < MOST_BITS; shift += BITS) {
        byte = python_bytes_next(table);
        value |= (int64_t)(byte & (HAS_MORE - 1)) << shift;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11; see "Format of the locations table" in CPython's InternalDocs/code_objects.md. */
static struct stretch next_location(struct python_bytes *table)
{
    enum { STARTS_ENTRY = 0x80, ONE_LINE = 10, NO_COLUMNS = 13, LONG = 14 };
    int head = python_bytes_next(table);
    while (head >= 0 && !(head & STARTS_ENTRY))
        head = python_bytes_next(table);
    if (head < 0)
        return (struct stretch){-1, 0};
    int form = head >> 3 & 15;
    struct stretch stretch = {(int64_t)2 * ((head & 7) + 1), 0};
    if (form == NO_COLUMNS || form == LONG)
        stretch.line_step = next_signed(table);
    else if (form >= ONE_LINE && form < NO_COLUMNS)
        stretch.line_step = form - ONE_LINE;
    return stretch;
}

uint32_t python_line_of(struct python_walk *walk, const struct python_frame *frame)
{
    enum { LARGEST_TABLE_BYTES = 1 << 26 };
    struct span span = span_of_bytes(walk, frame->line_table);
    if (!span.width || span.bytes > LARGEST_TABLE_BYTES)
        return 0;
    struct python_bytes table;
    python_bytes_begin(&table, &walk->memory, span.start, span.bytes);
    int64_t line = frame->first_line;
    for (int64_t end = 0; end <= frame->offset;) {
        struct stretch stretch =
            walk->python->minor == 10 ? next_pair(&table) : next_location(&table);
        if (stretch.bytes < 0)
            break;
        end += stretch.bytes;
        line += stretch.line_step;
    }
    /* A module's first instruction is at line 0. */
    return line > 0 ? (uint32_t)line : (uint32_t)frame->first_line;
}
