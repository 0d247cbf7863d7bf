/* Room in the core for the plug-ins' FAST_THREAD_LOCAL variables.
 *
 * The loader keeps about 1,600 bytes for such variables in libraries that dlopen() brings, and the
 * program's own may have used them up. The core is loaded with the program, so it needs none. */
#ifndef MPIPROF_BASE_PLUGIN_LOCALS_H
#define MPIPROF_BASE_PLUGIN_LOCALS_H

#include "common/base/compiler.h"

enum { PLUGIN_LOCAL_BYTES = 96 };

/* In a file of the core library. */
#define DEFINE_PLUGIN_ROOM(room)                                                                   \
    FAST_THREAD_LOCAL uint64_t room[PLUGIN_LOCAL_BYTES / 8] CORE_SYMBOL(room)

/* In the plug-in: declares a variable in that room, which starts as zeros. */
#define PLUGIN_LOCAL(type, name, room)                                                             \
    _Static_assert(sizeof(type) <= PLUGIN_LOCAL_BYTES, "there is no room for " #name);             \
    extern FAST_THREAD_LOCAL type name CORE_SYMBOL(room)

#endif
