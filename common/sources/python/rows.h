/* The records of a process that runs Python. They become ordinary rows: a source's status, and the
 * location and frame of each place in a script. */
#ifndef MPIPROF_SOURCES_PYTHON_ROWS_H
#define MPIPROF_SOURCES_PYTHON_ROWS_H

#include "common/profile/records.h"

#define PYTHON_SOURCE "python"

/* One for each interpreter. source_note() would not do, as a sample's handler may find one. */
struct python_record {
    char obstacle[96]; /* what it is, if its frames cannot be read; otherwise "" */
    uint8_t is_truncated;
};

/* A place in a script has the file as its module. Its offset is the line, under a hash of the
 * function's name. The line is 0 for a place that has only a name. */
enum { PYTHON_LINE_BITS = 24, PYTHON_FUNCTION_BITS = 28 };

struct python_line_record {
    struct place place; /* its module is set last */
    char function[240];
};

#endif
