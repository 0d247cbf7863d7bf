/* Reads the numbers of DWARF's unwind tables from memory. */
#ifndef MPIPROF_CORE_UNWIND_CURSOR_H
#define MPIPROF_CORE_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Reads past the end give 0. */
struct cursor {
    const unsigned char *at, *end;
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end;
}

/* Gives the next bytes as a cursor of their own, and moves past them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t bytes)
{
    const unsigned char *start = cursor->at;
    cursor->at = bytes < (uint64_t)(cursor->end - start) ? start + bytes : cursor->end;
    return (struct cursor){start, cursor->at};
}

/* Of up to 8 bytes, on a little-endian machine. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned bytes)
{
    uint64_t value = 0;
    struct cursor taken = cursor_take(cursor, bytes);
    if (taken.end - taken.at == bytes)
        memcpy(&value, taken.at, bytes);
    return value;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return bits > 0 && bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned bytes)
{
    return sign_extend(cursor_unsigned(cursor, bytes), 8 * bytes);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, unsigned *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = cursor_unsigned(cursor, 1);
        value |= (byte & 0x7f) << *bits;
        *bits += 7;
    } while ((byte & 0x80) && *bits < 64);
    return value;
}

static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
    return cursor_leb128(cursor, &(unsigned){0});
}

static inline int64_t cursor_sleb128(struct cursor *cursor)
{
    unsigned bits;
    uint64_t value = cursor_leb128(cursor, &bits);
    return sign_extend(value, bits);
}

#endif
