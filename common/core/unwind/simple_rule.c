#include "common/core/unwind/simple_rule.h"

enum { WORD_BYTES = 8, OFFSET_LIMIT = 1 << 24 };

bool simple_rule_from(const struct frame_rule *rule, struct simple_rule *simple)
{
    if (rule->is_signal_frame || rule->cfa_register >= REGISTER_COUNT || rule->cfa_operand < 0 ||
        rule->cfa_operand >= OFFSET_LIMIT || rule->rules[REGISTER_RETURN] != RULE_AT_OFFSET)
        return false;
    uint32_t saved = 0;
    int64_t lowest = 0;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        if (rule->rules[number] == RULE_UNCHANGED)
            continue;
        if (rule->rules[number] != RULE_AT_OFFSET || number == REGISTER_SP ||
            number > REGISTER_RETURN || rule->operands[number] <= -OFFSET_LIMIT ||
            rule->operands[number] % WORD_BYTES)
            return false;
        saved |= UINT32_C(1) << number;
        lowest = rule->operands[number] < lowest ? rule->operands[number] : lowest;
    }
    *simple = (struct simple_rule){.cfa_offset = (uint32_t)rule->cfa_operand,
                                   .cfa_register = rule->cfa_register,
                                   .saved = saved,
                                   .lowest_below = (uint32_t)-lowest};
    for (int index = 0; saved; saved &= saved - 1, index++) {
        int64_t words = (rule->operands[__builtin_ctz(saved)] - lowest) / WORD_BYTES;
        if (index == MOST_SAVED_REGISTERS || words > UINT8_MAX)
            return false;
        simple->words_above[index] = (uint8_t)words;
        simple->span_words = max_u64(simple->span_words, (uint64_t)words);
    }
    return true;
}
