/* Turns a file that may be a saved profile into a JSON document, or says why it is none. */
#ifndef MPIPROF_REPORT_SAVED_DOCUMENT_H
#define MPIPROF_REPORT_SAVED_DOCUMENT_H

#include "report/saved/saved.h"

#include <jansson.h>

enum { DOCUMENT_LIMIT_BYTES = 1 << 30 };

/* An object for the caller to release, or NULL after describing the problem. */
json_t *document_load(FILE *stream, char problem[SAVED_PROBLEM_BYTES]);

#endif
