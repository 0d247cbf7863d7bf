#include "report/html/parts.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static json_t *base64_value(const unsigned char *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { DIGIT_BITS = 6, BYTE_BITS = 8 };
    size_t length = (count * BYTE_BITS + DIGIT_BITS - 1) / DIGIT_BITS;
    char *text = malloc(length + 1);
    if (!text)
        return NULL;
    for (size_t index = 0; index < length; index++) {
        size_t byte = index * DIGIT_BITS / BYTE_BITS, bit = index * DIGIT_BITS % BYTE_BITS;
        unsigned pair = bytes[byte] << BYTE_BITS | (byte + 1 < count ? bytes[byte + 1] : 0);
        text[index] = digits[pair >> (2 * BYTE_BITS - DIGIT_BITS - bit) & ((1 << DIGIT_BITS) - 1)];
    }
    json_t *value = json_stringn_nocheck(text, length);
    free(text);
    return value;
}

json_t *deflated_value(json_t *value)
{
    /* Higher levels are slow on digits, and save little. */
    enum { LEVEL = 4 };
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    if (!text)
        return NULL;
    uLong length = strlen(text), count = compressBound(length);
    unsigned char *bytes = malloc(count);
    json_t *deflated = bytes && compress2(bytes, &count, (const Bytef *)text, length, LEVEL) == Z_OK
                           ? base64_value(bytes, count)
                           : NULL;
    free(bytes);
    free(text);
    return deflated;
}
