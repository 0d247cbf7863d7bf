/* A compiler ends a function with a jump into the OpenMP runtime where it can, and the return
 * address then names that function's caller. This reads the code to find the jump. It is slow,
 * and reads only what a module has mapped. */
#ifndef MPIPROF_OMPPROF_CODE_TAIL_CALL_H
#define MPIPROF_OMPPROF_CODE_TAIL_CALL_H

#include "libompprof/code/range.h"

/* Names code that programs call for OpenMP: a runtime, or the entries that stand in for one. */
void tail_call_add_runtime(struct code_range runtime);

/* The address after a function's one jump into a runtime. If it has several, or none that can be
 * found, an address inside its first instruction. */
const void *tail_call_in(const void *function);

/* If the call that returns to this address went to a function that jumps into a runtime, the
 * result of tail_call_in() for that. Otherwise the address as it is. */
const void *tail_call_behind(const void *return_address);

/* The function that the call which returns to this address led to, through such a jump too. NULL
 * unless the call is a direct one. */
const void *tail_call_target(const void *return_address);

#endif
