/* Walks a file that may be a saved profile, one row at a time, or says why it is none. jansson
 * parses each row. As one tree, a large job's profile would take many times its size in memory. */
#ifndef MPIPROF_REPORT_SAVED_DOCUMENT_H
#define MPIPROF_REPORT_SAVED_DOCUMENT_H

#include "report/saved/saved.h"

#include <jansson.h>

/* jansson refuses a whole number that needs more than 64 bits. One with fewer digits always fits.
 */
enum { LONG_NUMBER_DIGITS = 19 };

/* A member of the outermost object or, if that member is an array, one of its items. */
struct document_part {
    const char *key;
    bool is_item;
    size_t position;     /* of an item, from 0 */
    const json_t *value; /* a long whole number is a string of its digits */
    uint64_t bytes_read; /* of the file, so far */
};

/* Stops with false, leaving `problem` as it is, if `take` returns false. */
bool document_walk(FILE *stream, bool (*take)(void *context, const struct document_part *part),
                   void *context, char problem[SAVED_PROBLEM_BYTES]);

#endif
