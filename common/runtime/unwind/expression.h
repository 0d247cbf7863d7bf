/* The DWARF expressions that unwind tables use: for realigned stacks, PLTs and signal frames. */
#ifndef MPIPROF_RUNTIME_UNWIND_EXPRESSION_H
#define MPIPROF_RUNTIME_UNWIND_EXPRESSION_H

#include "common/runtime/unwind/registers.h"
#include "common/runtime/unwind/stack_memory.h"

/* `expression` starts with its length. `value` holds the first operand, and gets the result. False
 * for an unknown operation or register, or memory that cannot be read. */
bool expression_evaluate(const unsigned char *expression, const struct registers *registers,
                         struct stack_memory *memory, uint64_t *value);

#endif
