/* Whose code a module is, which decides what a stack shows of it. */
#ifndef MPIPROF_CORE_CODE_OWNER_H
#define MPIPROF_CORE_CODE_OWNER_H

#include "common/base/compiler.h"

enum code_owner {
    OWNER_PROGRAM,
    OWNER_SYSTEM,
    /* A stack leaves out the frames of these. */
    OWNER_LIBGOMP,
    OWNER_OPENMP, /* any other runtime */
    /* These are the profiler's. */
    OWNER_MPI_WRAPPERS,
    OWNER_RELAY, /* passes calls on to the program's parallel code, or to its allocator */
    OWNER_FRONT, /* passes calls on to libc, among others */
    OWNER_PROFILER,
};

/* Async-signal-safe. */
enum code_owner code_owner_of(const char *path) CORE_SYMBOL(code_owner_of);

#endif
