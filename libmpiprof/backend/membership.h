/* Gives a communicator a number that all its members arrive at without a message: a hash of its
 * size, of four of its members, and of how many such communicators came before it. */
#ifndef MPIPROF_BACKEND_MEMBERSHIP_H
#define MPIPROF_BACKEND_MEMBERSHIP_H

#include "libmpiprof/backend/communicator.h"

/* Call as soon as the communicator is made, which its members do in one order. The argument may
 * be NULL. Keeps errno. */
void membership_begin(struct communicator *communicator);

/* The communicator, if membership_begin() has had it and it is not yet freed. Asks MPI nothing. */
COLD struct communicator *membership_find(MPI_Comm handle);

#endif
