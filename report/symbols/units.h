/* The compilation units of a module. What is known of each is worked out when first needed. */
#ifndef MPIPROF_REPORT_SYMBOLS_UNITS_H
#define MPIPROF_REPORT_SYMBOLS_UNITS_H

#include "report/symbols/frames.h"

#include <limits.h>

struct unit {
    Dwarf_Die lines; /* with split DWARF, the skeleton */
    Dwarf_Die entries;
    bool indexed;
    struct frame_index frames;
    struct unit_source *sources; /* those read so far, in the arena of `frames` */
    struct unit *next;
};

struct units {
    Dwarf *dwarf;
    struct unit *first;
    struct known_function *functions; /* those looked up so far */
    struct arena arena;
};

struct code_place {
    struct unit *unit; /* indexed; NULL for no place */
    Dwarf_Addr address;
};

struct source_line {
    const char *file; /* as the line table spells it */
    int number;
};

void units_list(struct units *units, Dwarf *dwarf);
void units_release(struct units *units);

/* Where the code of a function starts, given any entry for it, such as a declaration. */
struct code_place units_find_function(struct units *units, Dwarf_Die *function);

/* Builds `frames`, unless they are there. A released unit can be indexed again. */
void unit_index(struct unit *unit);
void unit_release(struct unit *unit);

void unit_full_path(struct unit *unit, const char *file, char path[PATH_MAX]);

#endif
