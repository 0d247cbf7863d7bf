/* A source file's lines, numbered as compilers number them. */
#ifndef MPIPROF_REPORT_SOURCE_TEXT_H
#define MPIPROF_REPORT_SOURCE_TEXT_H

#include "report/base/arena.h"

#include <stdint.h>
#include <time.h>

struct source_text {
    const char **lines; /* without their line ends; line 1 is lines[0] */
    size_t line_count;  /* less any blank lines at the end */
    struct timespec written;
    /* Leaves out white space, line ends and a byte order mark, as they move no line. */
    int64_t checksum;
};

/* Returns NULL, or why the file cannot be used: "No such file or directory". */
const char *source_text_read(struct source_text *text, const char *path, struct arena *arena);

/* A hash as a profile keeps it, so that readers whose numbers are doubles lose nothing. */
static inline int64_t checksum_of_hash(uint64_t hash)
{
    return (int64_t)(hash >> 11);
}

#endif
