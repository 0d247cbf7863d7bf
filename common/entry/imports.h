/* The places where the loader has put, or will put, the addresses of the functions that a module
 * uses: its global offset table, and pointers in its data. */
#ifndef MPIPROF_ENTRY_IMPORTS_H
#define MPIPROF_ENTRY_IMPORTS_H

#include <link.h>
#include <stdbool.h>

struct import {
    const char *name;
    void **slot;
    bool is_probe;   /* weak and undefined, and the module can test it for NULL */
    bool is_unbound; /* the loader will fill the slot at the first call */
};

typedef void import_visitor(const struct import *import, void *context);

/* The loader must have relocated the module. */
void imports_visit(const struct link_map *module, import_visitor *visit, void *context);

/* Works on a table that the loader has made read-only, too. */
void import_rebind(const struct import *import, void *target);

/* The names of the libraries that the module needs, by number; NULL after the last. */
const char *imports_needed_library(const struct link_map *module, int number);

/* Whether an address is in the code of this front library. */
bool is_front_code(const void *address);

#endif
