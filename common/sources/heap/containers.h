/* Tells the code of containers and allocators from the code that uses them, by the names in its
 * module's symbol table. This cannot wait for the report: a line's peak is known only if its blocks
 * were summed as they came and went. */
#ifndef MPIPROF_SOURCES_HEAP_CONTAINERS_H
#define MPIPROF_SOURCES_HEAP_CONTAINERS_H

#include "common/profile/records.h"

/* Reads the module's file the first time. May allocate. Keeps errno. */
bool containers_hold(struct place place);

/* In the child of a fork that starts afresh. */
void containers_forget(void);

#endif
