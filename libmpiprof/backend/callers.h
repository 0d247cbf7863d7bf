/* Tells the calls that MPI makes to itself, as MPI-IO does, from the program's. */
#ifndef MPIPROF_BACKEND_CALLERS_H
#define MPIPROF_BACKEND_CALLERS_H

#include "common/core/thread.h"

enum caller {
    CALLER_PROGRAM = 1,
    CALLER_PYTHON,    /* a binding, which calls for a line of Python */
    CALLER_MPI,       /* the library that holds the MPI functions */
    CALLER_COMPONENT, /* a plug-in of that library */
    CALLER_TOOL,      /* a PMPI tool beneath us */
};

/* Whose code a call returns to. The thread may be NULL. The process must have started. */
enum caller caller_at(struct thread *thread, const void *return_address);

#endif
