#include "libompprof/code/tail_call.h"

#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

enum { MOST_RUNTIMES = 4, MOST_FUNCTION_BYTES = 1 << 16 };

/* Instructions that end in a 32-bit distance from their own end, and their lengths. */
enum { CALL = 0xe8, JUMP = 0xe9, DIRECT_BYTES = 5 };
static const unsigned char jump_through_slot[] = {0xff, 0x25};
enum { THROUGH_SLOT_BYTES = 6 };

/* What a linker may put before the jump in a PLT entry. */
static const unsigned char branch_target_mark[] = {0xf3, 0x0f, 0x1e, 0xfa};
enum { BOUNDS_PREFIX = 0xf2, PLT_ENTRY_BYTES = 11 };

static struct code_range runtimes[MOST_RUNTIMES];
static atomic_uint runtime_count;

void tail_call_add_runtime(struct code_range runtime)
{
    unsigned index = runtime_count++;
    if (index < MOST_RUNTIMES)
        runtimes[index] = runtime;
}

static bool is_in_runtime(const void *address)
{
    for (int index = 0; index < MOST_RUNTIMES; index++)
        if (range_holds(runtimes[index], address))
            return true;
    return false;
}

static const unsigned char *target_of(const unsigned char *instruction_end)
{
    int32_t distance;
    memcpy(&distance, instruction_end - sizeof distance, sizeof distance);
    return (const unsigned char *)((uintptr_t)instruction_end + (uintptr_t)(intptr_t)distance);
}

/* NULL if the instruction is no jump through a readable slot. */
static const unsigned char *follow_slot(const unsigned char *code)
{
    if (memcmp(code, jump_through_slot, sizeof jump_through_slot) != 0)
        return NULL;
    const unsigned char *slot = target_of(code + THROUGH_SLOT_BYTES), *target = NULL;
    if (range_is_readable(slot, sizeof target))
        memcpy(&target, slot, sizeof target);
    return target;
}

/* Where a PLT entry leads; any other address as it is. */
static const unsigned char *follow_plt(const unsigned char *callee)
{
    if (!range_is_readable(callee, PLT_ENTRY_BYTES))
        return callee;
    const unsigned char *code = callee;
    if (memcmp(code, branch_target_mark, sizeof branch_target_mark) == 0)
        code += sizeof branch_target_mark;
    const unsigned char *target = follow_slot(code + (*code == BOUNDS_PREFIX));
    return target ? target : callee;
}

/* The unwinder takes a return address, and looks up the byte before it. */
static bool function_holds(const unsigned char *function, const unsigned char *byte)
{
    return _Unwind_FindEnclosingFunction((void *)(byte + 1)) == function;
}

/* The end of the instruction, if these bytes are a jump into a runtime. Else NULL. */
static const unsigned char *end_of_runtime_jump(const unsigned char *code)
{
    if (*code == JUMP)
        return is_in_runtime(follow_plt(target_of(code + DIRECT_BYTES))) ? code + DIRECT_BYTES
                                                                         : NULL;
    return is_in_runtime(follow_slot(code)) ? code + THROUGH_SLOT_BYTES : NULL;
}

/* NULL if the function has no such jump. */
static const void *find_runtime_jump(const void *function)
{
    const unsigned char *start = function, *found = NULL;
    struct code_range segment = range_around(function);
    for (const unsigned char *code = start;
         code < start + MOST_FUNCTION_BYTES && range_holds(segment, code + DIRECT_BYTES - 1);
         code++) {
        bool fits = *code == JUMP || range_holds(segment, code + THROUGH_SLOT_BYTES - 1);
        if (!fits || (*code != JUMP && *code != jump_through_slot[0]))
            continue;
        if (!function_holds(start, code))
            break;
        const unsigned char *end = end_of_runtime_jump(code);
        if (end && found)
            return start + 1;
        found = end ? end : found;
    }
    return found;
}

const void *tail_call_in(const void *function)
{
    const void *jump_end = find_runtime_jump(function);
    return jump_end ? jump_end : (const char *)function + 1;
}

const void *tail_call_behind(const void *return_address)
{
    const unsigned char *end = return_address;
    if (!range_is_readable(end - DIRECT_BYTES, DIRECT_BYTES) || end[-DIRECT_BYTES] != CALL)
        return return_address;
    /* The bytes may only look like a call, but then they hardly lead to a function's start. */
    const unsigned char *callee = follow_plt(target_of(end));
    if (is_in_runtime(callee) || !range_is_readable(callee, 1) || !function_holds(callee, callee))
        return return_address;
    const void *jump_end = find_runtime_jump(callee);
    return jump_end ? jump_end : return_address;
}

const void *tail_call_target(const void *return_address)
{
    const unsigned char *end = tail_call_behind(return_address);
    if (!range_is_readable(end - DIRECT_BYTES, DIRECT_BYTES))
        return NULL;
    return end[-DIRECT_BYTES] == CALL || end[-DIRECT_BYTES] == JUMP ? follow_plt(target_of(end))
                                                                    : NULL;
}

int tail_call_register(const void *return_address)
{
    enum { CALL_INDIRECT = 0xff, THROUGH_FIRST = 0xd0, HIGH_REGISTERS = 0x41 };
    enum { RBX = 3, R8 = 8, R12 = 12, R15 = 15 };
    const unsigned char *end = return_address;
    int number = end[-1] - THROUGH_FIRST;
    if (end[-2] != CALL_INDIRECT || number < 0 || number >= R8)
        return -1;
    number += end[-3] == HIGH_REGISTERS ? R8 : 0;
    return number == RBX || (number >= R12 && number <= R15) ? number : -1;
}
