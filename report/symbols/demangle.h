/* Turns the linker's name for a function into the programmer's, in bounded memory and time. */
#ifndef MPIPROF_REPORT_SYMBOLS_DEMANGLE_H
#define MPIPROF_REPORT_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

/* A name that would be longer loses its template arguments. 300 mangled bytes can stand for a
 * terabyte, and a profile repeats a name for each place in its function. */
enum { MOST_NAME_BYTES = 256 << 10 };

/* C++ names lose their parameters, Fortran module procedures read as module::name, and a clone or
 * an outlined body reads as the function in its name. Other names are copied. Returns memory for
 * the caller to free, or NULL when there is none. */
char *demangle(const char *linked);

/* Whether the compiler made this function from the body of an OpenMP construct. */
bool is_outlined_name(const char *name);

#endif
