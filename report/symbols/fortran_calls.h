/* Decides which statement made an MPI call, given the line that the compiler recorded for it.
 * A call that gfortran gives no line inherits one from the construct around it: the first or last
 * line of a procedure, an "if", a directive, or the last statement of a construct. So even a line
 * that calls the same function may be the wrong one. */
#ifndef MPIPROF_REPORT_SYMBOLS_FORTRAN_CALLS_H
#define MPIPROF_REPORT_SYMBOLS_FORTRAN_CALLS_H

#include "report/symbols/fortran_statements.h"

#include <stdint.h>

#define NO_STATEMENT SIZE_MAX

/* Statements by their positions in the file, both ends included. */
struct statement_range {
    size_t first, last;
};

struct fortran_call {
    const struct fortran_file *file;
    const char *function;
    size_t header;   /* of its procedure; NO_STATEMENT if that is not in the file */
    size_t recorded; /* the statement at the line that the compiler gave the call */
    struct statement_range body;
};

/* The procedure around a statement, without those that it contains. */
struct statement_range procedure_body(const struct fortran_file *file, size_t statement);

/* Whether the statement's rows in the line table are its own, and so show where its code is. */
bool has_own_rows(const struct fortran_call *call, size_t statement);

/* Whether the recorded line can be believed. */
bool keeps_its_line(const struct fortran_call *call);

/* The only statement in the range that can have made the call, or NO_STATEMENT. */
size_t only_caller(const struct fortran_call *call, struct statement_range range);

/* Whether control can only pass through the range from one end to the other. */
bool runs_straight(const struct fortran_file *file, struct statement_range range);

#endif
