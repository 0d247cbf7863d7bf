/* Demangles C++ names of any length with libiberty, in bounded memory and time. */
#ifndef MPIPROF_REPORT_SYMBOLS_CXX_NAMES_H
#define MPIPROF_REPORT_SYMBOLS_CXX_NAMES_H

/* Gives the whole name, less its parameters. Past a limit its template arguments are empty; and if
 * even that cannot be had, it ends at the first of them. Returns memory for the caller to free, or
 * NULL if this is no C++ name or there is no memory. */
char *cxx_name_demangle(const char *mangled);

#endif
