/* The DWARF expressions that unwind tables use: for realigned stacks, PLTs and signal frames. */
#ifndef MPIPROF_CORE_UNWIND_EXPRESSION_H
#define MPIPROF_CORE_UNWIND_EXPRESSION_H

#include "common/core/unwind/registers.h"
#include "common/core/unwind/stack_memory.h"

/* `expression` starts with its length. `value` holds the first operand, and gets the result. False
 * for an unknown operation or register, or memory that cannot be read. */
bool expression_evaluate(const unsigned char *expression, const struct registers *registers,
                         struct stack_memory *memory, uint64_t *value);

#endif
