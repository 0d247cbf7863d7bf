/* Reads the x86-64 code after a call, for what a program does with the call's answer. */
#ifndef MPIPROF_OMPPROF_CODE_BRANCH_H
#define MPIPROF_OMPPROF_CODE_BRANCH_H

/* Where the code goes on when the call returns true, if it branches on that at once. Otherwise the
 * return address itself, as always on aarch64. Reads only what a module has mapped. */
const void *branch_when_true(const void *return_address);

#endif
