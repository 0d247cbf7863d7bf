/* Numbers for the descriptors that the profiler keeps open. A program may count on getting the
 * lowest free number, and may write to 1 or 2 though they are closed, so ours lie well above. */
#ifndef MPIPROF_BASE_DESCRIPTORS_H
#define MPIPROF_BASE_DESCRIPTORS_H

#include "common/base/compiler.h"

/* A duplicate that closes at exec, or -1 if no high number is free. */
int descriptor_copy_high(int descriptor) CORE_SYMBOL(descriptor_copy_high);

/* Returns the descriptor's new number, or its old one if no high number is free. Passes a negative
 * one through, and keeps errno. */
int descriptor_move_high(int descriptor) CORE_SYMBOL(descriptor_move_high);

#endif
