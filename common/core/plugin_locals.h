/* Room in the core for the plug-ins' FAST_THREAD_LOCAL variables.
 *
 * The loader keeps about 1,600 bytes for such variables in libraries that dlopen() brings, and the
 * program's own may have used them up. The core is loaded with the program, so it needs none. */
#ifndef MPIPROF_CORE_PLUGIN_LOCALS_H
#define MPIPROF_CORE_PLUGIN_LOCALS_H

#include "common/base/compiler.h"

enum { PLUGIN_LOCAL_BYTES = 96 };

/* Declares a variable, which starts as zeros. `room` is one of those in plugin_locals.c:
 *
 *     PLUGIN_LOCAL(struct call_context, call_context, mpi_call_room); */
#define PLUGIN_LOCAL(type, name, room)                                                             \
    _Static_assert(sizeof(type) <= PLUGIN_LOCAL_BYTES, "there is no room for " #name);             \
    extern FAST_THREAD_LOCAL type name CORE_SYMBOL(room)

#endif
