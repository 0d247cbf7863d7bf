#include "libompprof/code/branch.h"

#include "libompprof/code/range.h"

#include <string.h>

#if defined(__x86_64__)

enum { MOST_BYTES_READ = 16 };

/* A conditional jump with an 8-bit distance; with a 32-bit one, it is FAR_PREFIX and FAR more. */
enum { IF_ZERO = 0x74, IF_NOT_ZERO = 0x75, FAR_PREFIX = 0x0f, FAR = 0x10 };

/* Steps over the removal of arguments from the stack: two pops, or an addition to %rsp. */
static const unsigned char *skip_stack_clean_up(const unsigned char *code)
{
    enum { POP_FIRST = 0x58, POP_LAST = 0x5f };
    if (memcmp(code, "\x48\x83\xc4", 3) == 0)
        return code + 4;
    for (int pops = 0; pops < 2 && *code >= POP_FIRST && *code <= POP_LAST; pops++)
        code++;
    return code;
}

const void *branch_when_true(const void *return_address)
{
    if (!range_is_readable(return_address, MOST_BYTES_READ))
        return return_address;
    const unsigned char *code = skip_stack_clean_up(return_address);
    bool compares_with_one = memcmp(code, "\x3c\x01", 2) == 0;  /* cmp $1, %al */
    if (!compares_with_one && memcmp(code, "\x84\xc0", 2) != 0) /* test %al, %al */
        return return_address;
    code += 2;

    bool far = code[0] == FAR_PREFIX;
    int condition = far ? code[1] - FAR : code[0];
    if (condition != IF_ZERO && condition != IF_NOT_ZERO)
        return return_address;
    int32_t distance = (code[1] ^ 0x80) - 0x80;
    if (far)
        memcpy(&distance, code + 2, sizeof distance);
    const unsigned char *next = code + (far ? 6 : 2);
    bool jumps_when_true = (condition == IF_ZERO) == compares_with_one;
    return jumps_when_true ? next + distance : next;
}

#else

const void *branch_when_true(const void *return_address)
{
    return return_address;
}

#endif
