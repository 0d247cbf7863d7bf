#include "report/saved/byte_strings.h"

#include "common/base/text.h"
#include "report/render/values.h"

#include <stdlib.h>
#include <string.h>

#define HEX_SUFFIX "_hex"

bool byte_string_write(const char *name, const char *text, FILE *stream)
{
    json_t *value = value_text(text);
    bool written = value && json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) == 0;
    if (written && strcmp(json_string_value(value), text) != 0) {
        fprintf(stream, ", \"%s" HEX_SUFFIX "\": \"", name);
        for (; *text; text++)
            fprintf(stream, "%02x", (unsigned char)*text);
        written = fputc('"', stream) != EOF;
    }
    json_decref(value);
    return written;
}

/* Returns memory for the caller to free, or NULL when there is none. */
static char *bytes_of(const char *hex)
{
    size_t count = strlen(hex) / 2;
    char *bytes = calloc(count + 1, 1);
    for (size_t index = 0; bytes && index < count; index++)
        bytes[index] = (char)strtoul((char[]){hex[2 * index], hex[2 * index + 1], '\0'}, NULL, 16);
    return bytes;
}

const char *byte_string_read(const json_t *object, const char *name, struct profile *profile)
{
    const json_t *value = json_object_get(object, name);
    const char *text = json_string_value(value);
    if (!text || !strstr(text, "\\x"))
        return text;
    char hex_name[64] = "";
    text_append(hex_name, sizeof hex_name, "%s" HEX_SUFFIX, name);
    const char *hex = json_string_value(json_object_get(object, hex_name));
    if (!hex)
        return text;
    char *bytes = bytes_of(hex);
    json_t *spelled = bytes ? value_text(bytes) : NULL;
    /* They differ if the user has edited the text, as to follow a folder that moved. */
    if (json_equal(spelled, value))
        text = string_pool_intern(&profile->strings, bytes);
    profile->out_of_memory |= !spelled || !text;
    json_decref(spelled);
    free(bytes);
    return text;
}
