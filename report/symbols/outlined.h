/* Finds the function that an OpenMP body came from when, as with clang up to 16, neither the body's
 * name nor its scope tells. The line table does: the code that starts the construct stays behind,
 * so the last line before the body that belongs to no outlined body is that function's. */
#ifndef MPIPROF_REPORT_SYMBOLS_OUTLINED_H
#define MPIPROF_REPORT_SYMBOLS_OUTLINED_H

#include "report/symbols/units.h"

/* Instances of one template give the template's name. Returns memory for the caller to free, or
 * NULL if there is no such line or if different functions share it. */
char *outlined_origin(struct unit *unit, Dwarf_Die *body);

#endif
