/* What other sources may ask the MPI wrappers about the calling thread. */
#ifndef MPIPROF_SOURCES_MPI_SOURCE_H
#define MPIPROF_SOURCES_MPI_SOURCE_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* Set by the plug-in. They run in signal handlers too. */
struct mpi_queries {
    const void *(*_Atomic wrapper_frame)(void); /* of the wrapper that it is in, or NULL */
    bool (*_Atomic is_programs_work)(void);     /* that call counts as the program's own work */
};
extern struct mpi_queries mpi_queries CORE_SYMBOL(mpi_queries);

static inline const void *mpi_wrapper_frame(void)
{
    return mpi_queries.wrapper_frame ? mpi_queries.wrapper_frame() : NULL;
}

#endif
