/* Sites are known by their addresses, so a library that is loaded where another was would inherit
 * that one's sites. The addresses of unloaded code with sites are therefore kept from use. */
#ifndef MPIPROF_CORE_UNLOADING_H
#define MPIPROF_CORE_UNLOADING_H

#include "common/base/compiler.h"

#include <stddef.h>

/* Says that a segment of a loaded module holds a site. */
void unloading_watch(uintptr_t start, size_t bytes);

/* Call after each dlclose(). Keeps errno. */
void unloading_reserve_addresses(void) CORE_SYMBOL(unloading_reserve_addresses);

/* In the child of a fork. */
void unloading_forget(void);

#endif
