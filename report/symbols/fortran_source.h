/* Splits a Fortran source file into statements. */
#ifndef MPIPROF_REPORT_SYMBOLS_FORTRAN_SOURCE_H
#define MPIPROF_REPORT_SYMBOLS_FORTRAN_SOURCE_H

#include "report/base/arena.h"

#include <time.h>

enum { SOURCE_LIMIT_BYTES = 8 << 20, STATEMENT_LIMIT = 1 << 18 };

struct statement {
    /* In lower case, without blanks, comments, label, construct name or the contents of strings.
     * A preprocessor line starts with "#" and an OpenMP directive is "!$omp". These two, and an
     * include line, keep their strings. */
    const char *text;
    int first_line, last_line;
    bool labelled;
};

struct fortran_source {
    struct statement *statements;
    size_t count; /* 0 if the file is of no use */
};

/* Reads only a regular file, within the limits, that has not changed since `built`. `options` are
 * the compiler's, which may say what form the file is in. The result lives in the arena. */
struct fortran_source fortran_source_read(const char *path, const char *options,
                                          struct timespec built, struct arena *arena);

/* The first statement on the line, or NULL. */
struct statement *statement_at(const struct fortran_source *source, int line);

#endif
