#include "libompprof/code/instructions.h"

#include <string.h>

#if defined(__x86_64__)

/* Instructions that end in a 32-bit distance from their own end, and their lengths. */
enum { CALL = 0xe8, JUMP = 0xe9, DIRECT_BYTES = 5 };
enum {
    INDIRECT = 0xff,
    CALL_THROUGH_SLOT = 0x15,
    JUMP_THROUGH_SLOT = 0x25,
    THROUGH_SLOT_BYTES = 6
};

enum { RBX = 3, RBP = 5, DWARF_RBP = 6, RDI = 7, R8 = 8, R12 = 12, R15 = 15 };

/* What a linker may put before the jump in a PLT entry. */
static const unsigned char branch_target_mark[] = {0xf3, 0x0f, 0x1e, 0xfa};
enum { BOUNDS_PREFIX = 0xf2, PLT_ENTRY_BYTES = 11 };

static const unsigned char *target_of(const unsigned char *instruction_end)
{
    int32_t distance;
    memcpy(&distance, instruction_end - sizeof distance, sizeof distance);
    return (const unsigned char *)((uintptr_t)instruction_end + (uintptr_t)(intptr_t)distance);
}

/* NULL if the instruction is not of that kind, or its slot is not readable. */
static const unsigned char *follow_slot(const unsigned char *code, unsigned char kind,
                                        readable_test *is_readable)
{
    if (code[0] != INDIRECT || code[1] != kind)
        return NULL;
    const unsigned char *slot = target_of(code + THROUGH_SLOT_BYTES), *target = NULL;
    if (is_readable(slot, sizeof target))
        memcpy(&target, slot, sizeof target);
    return target;
}

/* Where a PLT entry leads; any other address as it is. */
static const unsigned char *follow_plt(const unsigned char *callee, readable_test *is_readable)
{
    if (!is_readable(callee, PLT_ENTRY_BYTES))
        return callee;
    const unsigned char *code = callee;
    if (memcmp(code, branch_target_mark, sizeof branch_target_mark) == 0)
        code += sizeof branch_target_mark;
    const unsigned char *target =
        follow_slot(code + (*code == BOUNDS_PREFIX), JUMP_THROUGH_SLOT, is_readable);
    return target ? target : callee;
}

const unsigned char *instruction_target_before(const void *end, bool or_jump,
                                               readable_test *is_readable)
{
    const unsigned char *code = (const unsigned char *)end - DIRECT_BYTES;
    if (is_readable(code, DIRECT_BYTES) && (*code == CALL || (or_jump && *code == JUMP)))
        return follow_plt(target_of(end), is_readable);
    /* As -fno-plt has it. */
    code = (const unsigned char *)end - THROUGH_SLOT_BYTES;
    return is_readable(code, THROUGH_SLOT_BYTES) ? follow_slot(code, CALL_THROUGH_SLOT, is_readable)
                                                 : NULL;
}

const unsigned char *instruction_jump_end(const unsigned char *code, struct code_range segment)
{
    const unsigned char *end = code + (*code == JUMP ? DIRECT_BYTES : THROUGH_SLOT_BYTES);
    return (*code == JUMP || *code == INDIRECT) && range_holds(segment, end - 1) ? end : NULL;
}

const unsigned char *instruction_jump_target(const unsigned char *code)
{
    return *code == JUMP ? follow_plt(target_of(code + DIRECT_BYTES), range_is_readable)
                         : follow_slot(code, JUMP_THROUGH_SLOT, range_is_readable);
}

int instruction_call_register(const void *return_address)
{
    enum { THROUGH_FIRST = 0xd0, HIGH_REGISTERS = 0x41 };
    const unsigned char *end = return_address;
    int number = end[-1] - THROUGH_FIRST;
    if (end[-2] != INDIRECT || number < 0 || number >= R8)
        return -1;
    number += end[-3] == HIGH_REGISTERS ? R8 : 0;
    return number == RBX || (number >= R12 && number <= R15) ? number : -1;
}

struct argument_source instruction_first_argument(const void *return_address)
{
    enum { MOST_BYTES = 128, LOAD_ADDRESS_BYTES = 7, WIDE = 0x48, WIDE_HIGH = 0x4c, MOVE = 0x89 };
    enum { BETWEEN_REGISTERS = 0xc0, MOVE_CONSTANT = 0xb8 };
    static const unsigned char load_address[] = {WIDE, 0x8d, 0x3d};
    const unsigned char *call = (const unsigned char *)return_address - DIRECT_BYTES;
    struct code_range segment = range_around(call);
    for (const unsigned char *code = call - sizeof load_address;
         code > call - MOST_BYTES && range_holds(segment, code); code--) {
        if (memcmp(code, load_address, sizeof load_address) == 0)
            return (struct argument_source){target_of(code + LOAD_ADDRESS_BYTES), -1};
        if ((code[0] == WIDE || code[0] == WIDE_HIGH) && code[1] == MOVE &&
            (code[2] & (BETWEEN_REGISTERS | RDI)) == (BETWEEN_REGISTERS | RDI)) {
            int number = (code[2] >> 3 & 7) + (code[0] == WIDE_HIGH ? R8 : 0);
            bool is_kept = number == RBX || number >= R12;
            return (struct argument_source){NULL, number == RBP ? DWARF_RBP
                                                  : is_kept     ? number
                                                                : -1};
        }
        /* Code that is not position-independent. */
        uint32_t constant;
        memcpy(&constant, code + 1, sizeof constant);
        if (code[0] == MOVE_CONSTANT + RDI && range_is_readable((void *)(uintptr_t)constant, 1))
            return (struct argument_source){(void *)(uintptr_t)constant, -1};
    }
    return (struct argument_source){NULL, -1};
}

#endif
