/* Compilers name a C++ lambda as main::{lambda(int)#1}::operator(), which nobody wrote. */
#ifndef MPIPROF_REPORT_SYMBOLS_LAMBDAS_H
#define MPIPROF_REPORT_SYMBOLS_LAMBDAS_H

#include <stdbool.h>

/* Whether a function's own name, or the end of its whole name, is that of a call operator. */
bool may_be_lambda(const char *name);

/* "lambda at line 12 in main" or, if the line is not above 0, "lambda 1 in main". Takes a name in
 * memory from malloc(), or NULL, and returns it or what replaces it. */
char *name_if_lambda(char *name, int line);

#endif
