#include "report/html/parts.h"

#include <string.h>

/* The page shows three digits. */
enum { LAYOUT = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6) };

/* Only "<" means anything to HTML inside a script, and JSON has it only in strings. */
static const char less_than[] = "\\u003c";

static int write_bytes(const char *bytes, size_t count, void *stream)
{
    for (size_t index = 0; index < count; index++)
        if ((bytes[index] == '<' ? fputs(less_than, stream) : fputc(bytes[index], stream)) == EOF)
            return -1;
    return 0;
}

static int count_bytes(const char *bytes, size_t count, void *total)
{
    for (size_t index = 0; index < count; index++)
        *(size_t *)total += bytes[index] == '<' ? strlen(less_than) : 1;
    return 0;
}

bool script_json_write(const json_t *value, FILE *stream)
{
    return json_dump_callback(value, write_bytes, stream, LAYOUT) == 0;
}

size_t script_json_bytes(const json_t *value)
{
    size_t total = 0;
    json_dump_callback(value, count_bytes, &total, LAYOUT);
    return total;
}
