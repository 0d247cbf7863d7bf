/* The name that the programmer gave to a function that the debug information describes. */
#ifndef MPIPROF_REPORT_SYMBOLS_FUNCTION_NAME_H
#define MPIPROF_REPORT_SYMBOLS_FUNCTION_NAME_H

#include "report/symbols/demangle.h"

#include <elfutils/libdw.h>

/* Qualified by its namespaces, classes or Fortran module. An outlined body reads as the function
 * that it is described in, or named after, and a lambda as in lambdas.h. Returns memory for the
 * caller to free, or NULL if there is no name or no memory. */
char *function_name(Dwarf_Die *function);

/* The name of its symbol, or NULL. */
const char *function_linked_name(Dwarf_Die *function);

bool function_is_outlined(Dwarf_Die *function);

#endif
