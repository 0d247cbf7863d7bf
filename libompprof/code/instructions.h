/* Reads the few machine instructions that finding a call's place needs. There is a source file for
 * each machine. Only what a module has mapped is read. */
#ifndef MPIPROF_OMPPROF_CODE_INSTRUCTIONS_H
#define MPIPROF_OMPPROF_CODE_INSTRUCTIONS_H

#include "libompprof/code/range.h"

/* Such as range_is_readable(), which a signal handler must not use. */
typedef bool readable_test(const void *address, size_t bytes);

/* Where the direct call that ends at this address leads, through a PLT entry too. NULL if there is
 * none. With `or_jump`, a direct jump will do. */
const unsigned char *instruction_target_before(const void *end, bool or_jump,
                                               readable_test *is_readable);

/* The end of the jump that may start at this byte of a segment, or NULL if none does. */
const unsigned char *instruction_jump_end(const unsigned char *code, struct code_range segment);

/* Where that jump leads, through a PLT entry too. NULL if that is unknown. */
const unsigned char *instruction_jump_target(const unsigned char *code);

/* The DWARF number of the register through which the call that returns to this address was made,
 * if that register outlives a call. Otherwise -1. The four bytes before must be readable. */
int instruction_call_register(const void *return_address);

/* Where the call that returns to this address seems to get its first argument from: a constant
 * address, or else the DWARF number of a register that outlives the call, or else neither. Other
 * bytes may look like such an instruction, so the value must be checked. */
struct argument_source {
    const void *address;
    int kept_register; /* or -1 */
};
struct argument_source instruction_first_argument(const void *return_address);

#endif
