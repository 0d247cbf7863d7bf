/* Turns the linker's name for a function into the programmer's. */
#ifndef MPIPROF_REPORT_SYMBOLS_DEMANGLE_H
#define MPIPROF_REPORT_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

/* C++ names lose their parameters, Fortran module procedures read as module::name, and a clone or
 * an outlined body reads as the function in its name. Other names are copied. Returns memory for
 * the caller to free, or NULL when there is none. */
char *demangle(const char *linked);

/* Whether the compiler made this function from the body of an OpenMP construct. */
bool is_outlined_name(const char *name);

#endif
