/* How every JSON output for scripts begins and is laid out. */
#ifndef MPIPROF_REPORT_RENDER_DOCUMENT_H
#define MPIPROF_REPORT_RENDER_DOCUMENT_H

#include <jansson.h>
#include <stdbool.h>

/* Writes "format", "version" and the fields, which it takes over; NULL means that memory ran out.
 * False if the stream or memory failed, and errno says which. */
bool json_document_write(const char *format, json_t *fields, FILE *stream);

#endif
