/* Wraps the waits of doacross loops. They take an argument for each loop of the nest, and a wrapper
 * can pass on only so many. So each is reached by a jump, which can be turned to libgomp's own. */
#ifndef MPIPROF_OMPPROF_GOMP_DOACROSS_H
#define MPIPROF_OMPPROF_GOMP_DOACROSS_H

/* Each thread calls it as it starts such a nest. */
void gomp_doacross_expect(unsigned loops);

#endif
