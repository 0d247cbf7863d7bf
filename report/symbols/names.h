/* The names of a module's functions and source files, each worked out once. */
#ifndef MPIPROF_REPORT_SYMBOLS_NAMES_H
#define MPIPROF_REPORT_SYMBOLS_NAMES_H

#include "common/base/string_pool.h"
#include "common/base/table.h"
#include "report/symbols/units.h"

struct names {
    struct string_pool *strings; /* keeps the answers */
    struct table known;          /* by the address, in libdw's memory, of an entry or a spelling */
};

/* Each is NULL if unknown, or when out of memory. An OpenMP body counts as the function that it
 * was written in. */
const char *name_of_function(struct names *names, struct unit *unit, struct frame *frame);
const char *path_of_definition(struct names *names, struct unit *unit, struct frame *frame);

/* `file` is as the unit's line table spells it. */
const char *path_of_file(struct names *names, struct unit *unit, const char *file);

#endif
