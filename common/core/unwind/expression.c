#include "common/core/unwind/expression.h"

#include "common/core/unwind/cursor.h"

#include <dwarf.h>

enum { MOST_OPERANDS = 8, MOST_LENGTH_BYTES = 2 };

static bool read_operand(unsigned opcode, struct cursor *code, const struct registers *registers,
                         uint64_t *operand)
{
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) {
        *operand = opcode - DW_OP_lit0;
    } else if (opcode >= DW_OP_const1u && opcode <= DW_OP_const8s) {
        unsigned form = opcode - DW_OP_const1u, bytes = 1U << form / 2;
        *operand = form % 2 ? (uint64_t)cursor_signed(code, bytes) : cursor_unsigned(code, bytes);
    } else if (opcode >= DW_OP_breg0 && register_is_known(registers, opcode - DW_OP_breg0)) {
        *operand = registers->values[opcode - DW_OP_breg0] + (uint64_t)cursor_sleb128(code);
    } else {
        return false;
    }
    return true;
}

static bool combine(unsigned opcode, uint64_t *left, uint64_t right)
{
    if (opcode == DW_OP_plus)
        *left += right;
    else if (opcode == DW_OP_minus)
        *left -= right;
    else if (opcode == DW_OP_mul)
        *left *= right;
    else if (opcode == DW_OP_and)
        *left &= right;
    else if (opcode == DW_OP_shl && right < 64)
        *left <<= right;
    else if (opcode == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else
        return opcode == DW_OP_drop;
    return true;
}

bool expression_evaluate(const unsigned char *expression, const struct registers *registers,
                         struct stack_memory *memory, uint64_t *value)
{
    struct cursor code = {expression, expression + MOST_LENGTH_BYTES};
    uint64_t length = cursor_uleb128(&code);
    code.end = code.at + length;

    /* The spare first slot lets the first operand be dropped. */
    uint64_t operands[MOST_OPERANDS] = {0, *value}, *top = &operands[1];
    while (cursor_has_more(&code) && top + 1 < operands + MOST_OPERANDS) {
        unsigned opcode = (unsigned)cursor_unsigned(&code, 1);
        if (opcode == DW_OP_plus_uconst)
            *top += cursor_uleb128(&code);
        else if (read_operand(opcode, &code, registers, top + 1))
            top++;
        else if (top > operands && combine(opcode, top - 1, *top))
            top--;
        else if (opcode != DW_OP_deref || !stack_memory_read(memory, *top, top))
            return false;
    }
    *value = *top;
    return !cursor_has_more(&code) && top > operands;
}
