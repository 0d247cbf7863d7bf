/* Turns addresses into places that are the same in every process: a module and an offset. */
#ifndef MPIPROF_RUNTIME_MODULE_H
#define MPIPROF_RUNTIME_MODULE_H

#include "common/profile/records.h"

/* The place of an address, with module 0 if no loaded module holds it. Slow: it walks the
 * loader's list. The process must have started. Keeps errno. */
struct place module_place_of(uintptr_t address) CORE_SYMBOL(module_place_of);

/* The path of a module that a place names. */
const char *module_path(uint32_t number) CORE_SYMBOL(module_path);

#endif
