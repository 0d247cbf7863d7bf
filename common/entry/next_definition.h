/* The definitions that the wrappers of libc pass their calls on to. */
#ifndef MPIPROF_ENTRY_NEXT_DEFINITION_H
#define MPIPROF_ENTRY_NEXT_DEFINITION_H

#include "common/base/unwrapped.h"

/* Defines next_NAME(). */
#define DEFINE_NEXT(name) DEFINE_LIBC_GETTER(next_##name, name, libc_dlsym(RTLD_NEXT, #name))

#endif
