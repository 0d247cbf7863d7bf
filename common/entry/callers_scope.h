/* Looks symbols up as the module that made a call would, even one that was loaded privately. These
 * change dlerror(). */
#ifndef MPIPROF_ENTRY_CALLERS_SCOPE_H
#define MPIPROF_ENTRY_CALLERS_SCOPE_H

#include <link.h>

/* NULL if the address is in none. */
const struct link_map *callers_module(const void *address);

/* In that module or those that it needs. NULL if there is none. */
void *callers_scope_find(const void *address, const char *name);

#endif
