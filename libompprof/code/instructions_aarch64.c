#include "libompprof/code/instructions.h"

#include <string.h>

#if defined(__aarch64__)

enum { WORD_BYTES = 4, PAGE_BYTES = 4096 };

#define IS_JUMP(word) ((word) >> 26 == 0x05)
#define IS_CALL(word) ((word) >> 26 == 0x25)
#define IS_CALL_THROUGH_REGISTER(word) (((word)&0xfffffc1f) == 0xd63f0000)
#define IS_BRANCH_TARGET_MARK(word) ((word) == 0xd503245f)
#define IS_PAGE_INTO_X16(word) (((word)&0x9f00001f) == 0x90000010)
#define IS_LOAD_X17_FROM_X16(word) (((word)&0xffc003ff) == 0xf9400211)

static uint32_t word_at(const unsigned char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

static intptr_t signed_field(uint32_t word, int first_bit, int bits)
{
    return (int32_t)(word << (32 - first_bit - bits)) >> (32 - bits);
}

/* Where a PLT entry leads; any other address as it is. */
static const unsigned char *follow_plt(const unsigned char *callee)
{
    if (!range_is_readable(callee, (size_t)3 * WORD_BYTES))
        return callee;
    const unsigned char *code = callee + (IS_BRANCH_TARGET_MARK(word_at(callee)) ? WORD_BYTES : 0);
    uint32_t page = word_at(code), load = word_at(code + WORD_BYTES);
    if (!IS_PAGE_INTO_X16(page) || !IS_LOAD_X17_FROM_X16(load))
        return callee;
    intptr_t pages = 4 * signed_field(page, 5, 19) + (page >> 29 & 3);
    const unsigned char *slot = code - (uintptr_t)code % PAGE_BYTES + pages * PAGE_BYTES +
                                (load >> 10 & 0xfff) * sizeof slot;
    if (range_is_readable(slot, sizeof callee))
        memcpy(&callee, slot, sizeof callee);
    return callee;
}

const unsigned char *instruction_jump_target(const unsigned char *code)
{
    return follow_plt(code + WORD_BYTES * signed_field(word_at(code), 0, 26));
}

const unsigned char *instruction_target_before(const void *end, bool or_jump)
{
    const unsigned char *code = (const unsigned char *)end - WORD_BYTES;
    if ((uintptr_t)code % WORD_BYTES || !range_is_readable(code, WORD_BYTES))
        return NULL;
    uint32_t word = word_at(code);
    return IS_CALL(word) || (or_jump && IS_JUMP(word)) ? instruction_jump_target(code) : NULL;
}

const unsigned char *instruction_jump_end(const unsigned char *code, struct code_range segment)
{
    bool is_whole =
        (uintptr_t)code % WORD_BYTES == 0 && range_holds(segment, code + WORD_BYTES - 1);
    return is_whole && IS_JUMP(word_at(code)) ? code + WORD_BYTES : NULL;
}

int instruction_call_register(const void *return_address)
{
    enum { FIRST_KEPT = 19, LAST_KEPT = 28 };
    uint32_t word = word_at((const unsigned char *)return_address - WORD_BYTES);
    int number = (int)(word >> 5 & 31);
    return IS_CALL_THROUGH_REGISTER(word) && number >= FIRST_KEPT && number <= LAST_KEPT ? number
                                                                                         : -1;
}

#endif
