#include "libompprof/code/instructions.h"

#include <string.h>

#if defined(__aarch64__)

enum { WORD_BYTES = 4, PAGE_BYTES = 4096, FIRST_KEPT = 19, LAST_KEPT = 28 };

#define IS_JUMP(word) ((word) >> 26 == 0x05)
#define IS_CALL(word) ((word) >> 26 == 0x25)
#define IS_CALL_THROUGH_REGISTER(word) (((word)&0xfffffc1f) == 0xd63f0000)
#define IS_BRANCH_TARGET_MARK(word) ((word) == 0xd503245f)
#define IS_PAGE_INTO_X16(word) (((word)&0x9f00001f) == 0x90000010)
#define IS_LOAD_X17_FROM_X16(word) (((word)&0xffc003ff) == 0xf9400211)
#define IS_PAGE_INTO_X0(word) (((word)&0x9f00001f) == 0x90000000)
#define IS_ADD_TO_X0(word) (((word)&0xffc003ff) == 0x91000000)
#define IS_MOVE_TO_X0(word) (((word)&0xffe0ffff) == 0xaa0003e0)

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

static const unsigned char *page_loaded_by(const unsigned char *code)
{
    uint32_t word = word_at(code);
    intptr_t pages = 4 * signed_field(word, 5, 19) + (word >> 29 & 3);
    return code - (uintptr_t)code % PAGE_BYTES + pages * PAGE_BYTES;
}

/* Where a PLT entry leads; any other address as it is. */
static const unsigned char *follow_plt(const unsigned char *callee, readable_test *is_readable)
{
    if (!is_readable(callee, (size_t)3 * WORD_BYTES))
        return callee;
    const unsigned char *code = callee + (IS_BRANCH_TARGET_MARK(word_at(callee)) ? WORD_BYTES : 0);
    uint32_t page = word_at(code), load = word_at(code + WORD_BYTES);
    if (!IS_PAGE_INTO_X16(page) || !IS_LOAD_X17_FROM_X16(load))
        return callee;
    const unsigned char *slot = page_loaded_by(code) + (load >> 10 & 0xfff) * sizeof slot;
    if (is_readable(slot, sizeof callee))
        memcpy(&callee, slot, sizeof callee);
    return callee;
}

static const unsigned char *follow_branch(const unsigned char *code, readable_test *is_readable)
{
    return follow_plt(code + WORD_BYTES * signed_field(word_at(code), 0, 26), is_readable);
}

const unsigned char *instruction_jump_target(const unsigned char *code)
{
    return follow_branch(code, range_is_readable);
}

const unsigned char *instruction_target_before(const void *end, bool or_jump,
                                               readable_test *is_readable)
{
    const unsigned char *code = (const unsigned char *)end - WORD_BYTES;
    if ((uintptr_t)code % WORD_BYTES || !is_readable(code, WORD_BYTES))
        return NULL;
    uint32_t word = word_at(code);
    return IS_CALL(word) || (or_jump && IS_JUMP(word)) ? follow_branch(code, is_readable) : NULL;
}

const unsigned char *instruction_jump_end(const unsigned char *code, struct code_range segment)
{
    bool is_whole =
        (uintptr_t)code % WORD_BYTES == 0 && range_holds(segment, code + WORD_BYTES - 1);
    return is_whole && IS_JUMP(word_at(code)) ? code + WORD_BYTES : NULL;
}

int instruction_call_register(const void *return_address)
{
    uint32_t word = word_at((const unsigned char *)return_address - WORD_BYTES);
    int number = (int)(word >> 5 & 31);
    return IS_CALL_THROUGH_REGISTER(word) && number >= FIRST_KEPT && number <= LAST_KEPT ? number
                                                                                         : -1;
}

struct argument_source instruction_first_argument(const void *return_address)
{
    enum { MOST_BYTES = 32 * WORD_BYTES };
    const unsigned char *call = (const unsigned char *)return_address - WORD_BYTES;
    struct code_range segment = range_around(call);
    uint32_t offset = 0;
    for (const unsigned char *code = call - WORD_BYTES;
         code > call - MOST_BYTES && range_holds(segment, code); code -= WORD_BYTES) {
        uint32_t word = word_at(code);
        int number = (int)(word >> 16 & 31);
        if (IS_ADD_TO_X0(word))
            offset = word >> 10 & 0xfff;
        if (IS_PAGE_INTO_X0(word))
            return (struct argument_source){page_loaded_by(code) + offset, -1};
        if (IS_MOVE_TO_X0(word))
            return (struct argument_source){
                NULL, number >= FIRST_KEPT && number <= LAST_KEPT ? number : -1};
    }
    return (struct argument_source){NULL, -1};
}

#endif
