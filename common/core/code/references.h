/* Knows a function by the texts that it uses, where it has no symbol. It needs no started profiler.
 */
#ifndef MPIPROF_CORE_CODE_REFERENCES_H
#define MPIPROF_CORE_CODE_REFERENCES_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* Whether the function that a call returns to takes the address of a constant with this text. With
 * no unwind tables, the code that follows the call stands for the function. */
bool caller_refers_to(const void *return_address, const char *text) CORE_SYMBOL(caller_refers_to);

#endif
