#include "report/render/document.h"

#include "report/render/values.h"

#include <errno.h>

/* 15 digits keep nanoseconds for up to eleven days, and show none of a double's rounding. */
enum { DOCUMENT_VERSION = 1, SIGNIFICANT_DIGITS = 15 };

bool json_document_write(const char *format, json_t *fields, FILE *stream)
{
    json_t *document = OBJECT({"format", value_text(format)},
                              {"version", value_number(DOCUMENT_VERSION)}, {NULL, fields});
    if (!document) {
        errno = ENOMEM;
        return false;
    }
    size_t layout = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS);
    bool written = json_dumpf(document, stream, layout) == 0 && fputc('\n', stream) != EOF;
    json_decref(document);
    return written && fflush(stream) == 0;
}
