/* Gives a communicator the number that it has in a trace, which all its members arrive at without
 * a message. It is a hash of the members, and of which collective on the parent made it. With no
 * parent, that is how many with the same members came before it. All keep errno. */
#ifndef MPIPROF_BACKEND_TRACE_IDENTITY_H
#define MPIPROF_BACKEND_TRACE_IDENTITY_H

#include "libmpiprof/backend/communicator.h"

/* For one that a call has just made. `parent` may be MPI_COMM_NULL, and so may `made`. */
void identity_note_made(MPI_Comm parent, MPI_Comm made);

/* The same for a duplicate that may not be used yet. */
void identity_note_promised(MPI_Comm parent, MPI_Comm made);

void identity_note_renamed(MPI_Comm handle);

COLD void identity_give(struct communicator *communicator);

/* communicator_of(), with its `traced` set. */
ALWAYS_INLINE struct communicator *identity_of(MPI_Comm handle)
{
    struct communicator *communicator = communicator_of(handle);
    if (LIKELY(communicator) && UNLIKELY(!communicator->traced.number))
        identity_give(communicator);
    return communicator;
}

#endif
