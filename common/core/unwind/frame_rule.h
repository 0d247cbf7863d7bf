/* How to get from a frame to its caller at one instruction: a row of the table that DWARF's call
 * frame instructions describe. */
#ifndef MPIPROF_CORE_UNWIND_FRAME_RULE_H
#define MPIPROF_CORE_UNWIND_FRAME_RULE_H

#include "common/core/unwind/eh_frame.h"
#include "common/core/unwind/registers.h"

/* Where the caller's value of a register is. The CFA is the caller's stack pointer. */
enum register_rule {
    RULE_UNCHANGED,
    RULE_LOST,
    RULE_AT_OFFSET, /* from the CFA */
    RULE_IS_OFFSET,
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION, /* whose length lies at an offset from `expressions` */
    RULE_IS_EXPRESSION,
};

enum { CFA_BY_EXPRESSION = UINT8_MAX };

struct frame_rule {
    const unsigned char *expressions;
    int64_t cfa_operand;
    int32_t operands[REGISTER_COUNT];
    uint8_t rules[REGISTER_COUNT];
    uint8_t cfa_register;
    bool is_signal_frame;
};

/* False if the entry holds an instruction that is not understood. */
bool frame_rule_at(const struct frame_entry *entry, uintptr_t address, struct frame_rule *rule);

#endif
