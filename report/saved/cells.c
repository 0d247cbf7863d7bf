#include "report/saved/cells.h"

#include "common/base/text.h"
#include "report/base/digits.h"
#include "report/render/values.h"
#include "report/saved/document.h"

#include <stdlib.h>
#include <string.h>

/* Nearly all texts are, and need no work of jansson's. */
static bool is_plain(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

bool saved_text_needs_hex(const char *text)
{
    if (is_plain(text))
        return false;
    json_t *value = json_string(text);
    bool is_refused = !value;
    json_decref(value);
    return is_refused;
}

bool saved_text_write(const char *name, const char *text, FILE *stream)
{
    if (is_plain(text)) {
        fputc_unlocked('"', stream);
        fputs_unlocked(text, stream);
        fputc_unlocked('"', stream);
        return true;
    }
    json_t *value = value_text(text);
    bool written = value && json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) == 0;
    if (written && strcmp(json_string_value(value), text) != 0) {
        fprintf(stream, ", \"%s" HEX_SUFFIX "\": \"", name);
        for (; *text; text++)
            fprintf(stream, "%02x", (unsigned char)*text);
        fputc('"', stream);
    }
    json_decref(value);
    return written;
}

bool saved_cell_write(const struct column *column, const void *row, FILE *stream)
{
    if (!column_is_known(column, row))
        fputs_unlocked("null", stream);
    else if (column->type == COLUMN_TEXT)
        return saved_text_write(column->name, *column_text(column, row), stream);
    else
        fputs_unlocked(digits_of(column_value(column, row)).text, stream);
    return true;
}

bool saved_number_read(const json_t *value, wide_int *number)
{
    if (json_is_integer(value)) {
        *number = json_integer_value(value);
        return *number >= 0;
    }
    if (json_string_length(value) >= LONG_NUMBER_DIGITS)
        return digits_read(json_string_value(value), number);
    double real = json_real_value(value);
    if (!json_is_real(value) || real < 0 || real >= (double)WIDE_MAX)
        return false;
    *number = (wide_int)real;
    return (double)*number == real;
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

static const char *exact_text(const json_t *object, const char *name, const json_t *value,
                              struct profile *profile)
{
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

const char *saved_cell_read(const struct column *column, const json_t *object, const char *name,
                            const json_t *value, void *row, struct profile *profile)
{
    if (!value || json_is_null(value)) {
        column_set_unknown(column, row);
        return column->required ? "missing" : NULL;
    }
    if (column->type == COLUMN_TEXT) {
        *column_text(column, row) = exact_text(object, name, value, profile);
        return json_is_string(value) ? NULL : "not a string";
    }
    wide_int number;
    if (!saved_number_read(value, &number) || number > column_limit(column))
        return "not a whole number from 0 up";
    column_set_value(column, row, number);
    return NULL;
}
