/* How every JSON output for scripts begins and is laid out. */
#ifndef MPIPROF_REPORT_RENDER_DOCUMENT_H
#define MPIPROF_REPORT_RENDER_DOCUMENT_H

#include <jansson.h>
#include <stdbool.h>

/* 15 digits keep nanoseconds for up to eleven days, and show none of a double's rounding. */
enum {
    JSON_DOCUMENT_INDENT = 2,
    JSON_DOCUMENT_LAYOUT =
        JSON_INDENT(JSON_DOCUMENT_INDENT) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15),
};

/* "format", "version" and the fields, which it takes over. NULL means that memory ran out. */
json_t *json_document(const char *format, json_t *fields);

/* Writes that. False if the stream or memory failed, and errno says which. */
bool json_document_write(const char *format, json_t *fields, FILE *stream);

#endif
