/* Demangles C++ names of any length with libiberty, in bounded memory and time. */
#ifndef MPIPROF_REPORT_SYMBOLS_CXX_NAMES_H
#define MPIPROF_REPORT_SYMBOLS_CXX_NAMES_H

/* A name that would be longer loses its template arguments. 300 mangled bytes can stand for a
 * terabyte, and a profile repeats a name for each place in its function. */
enum { MOST_NAME_BYTES = 256 << 10 };

/* Gives the whole name, less its parameters. Past a limit its template arguments are empty; and if
 * even that cannot be had, it ends at the first of them. Returns memory for the caller to free, or
 * NULL if this is no C++ name or there is no memory. */
char *cxx_name_demangle(const char *mangled);

#endif
