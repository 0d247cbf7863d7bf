#include "report/render/document.h"

#include "report/render/values.h"

#include <errno.h>

enum { DOCUMENT_VERSION = 1 };

json_t *json_document(const char *format, json_t *fields)
{
    return OBJECT({"format", value_text(format)}, {"version", value_number(DOCUMENT_VERSION)},
                  {NULL, fields});
}

bool json_document_write(const char *format, json_t *fields, FILE *stream)
{
    json_t *document = json_document(format, fields);
    if (!document) {
        errno = ENOMEM;
        return false;
    }
    bool written =
        json_dumpf(document, stream, JSON_DOCUMENT_LAYOUT) == 0 && fputc('\n', stream) != EOF;
    json_decref(document);
    return written && fflush(stream) == 0;
}
