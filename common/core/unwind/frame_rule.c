#include "common/core/unwind/frame_rule.h"

#include <dwarf.h>

enum { MOST_REMEMBERED = 4, OPERAND_BITS = 0x3f };

struct interpreter {
    const struct frame_entry *entry;
    struct cursor code;
    uintptr_t location;
    struct frame_rule *rule;
    struct frame_rule initial;
    struct frame_rule remembered[MOST_REMEMBERED];
    int remembered_count;
};

/* Vector registers do not matter to the walk. */
static void set_rule(struct interpreter *state, uint64_t number, enum register_rule rule,
                     int64_t operand)
{
    if (number >= REGISTER_COUNT)
        return;
    state->rule->rules[number] = operand == (int32_t)operand ? rule : RULE_LOST;
    state->rule->operands[number] = (int32_t)operand;
}

static void restore_rule(struct interpreter *state, uint64_t number)
{
    if (number < REGISTER_COUNT)
        set_rule(state, number, state->initial.rules[number], state->initial.operands[number]);
}

static int64_t read_offset(struct interpreter *state, bool is_signed)
{
    uint64_t factored =
        is_signed ? (uint64_t)cursor_sleb128(&state->code) : cursor_uleb128(&state->code);
    return (int64_t)(factored * (uint64_t)state->entry->data_factor);
}

static int64_t skip_expression(struct interpreter *state)
{
    int64_t position = state->code.at - state->rule->expressions;
    cursor_take(&state->code, cursor_uleb128(&state->code));
    return position;
}

static bool run_on_register(struct interpreter *state, unsigned opcode)
{
    uint64_t number = cursor_uleb128(&state->code);
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(state, number, RULE_AT_OFFSET,
                 read_offset(state, opcode == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_rule(state, number, RULE_IS_OFFSET, read_offset(state, opcode == DW_CFA_val_offset_sf));
        return true;
    case DW_CFA_restore_extended:
        restore_rule(state, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_rule(state, number, opcode == DW_CFA_undefined ? RULE_LOST : RULE_UNCHANGED, 0);
        return true;
    case DW_CFA_register:
        set_rule(state, number, RULE_IN_REGISTER, (int64_t)cursor_uleb128(&state->code));
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        set_rule(state, number,
                 opcode == DW_CFA_expression ? RULE_AT_EXPRESSION : RULE_IS_EXPRESSION,
                 skip_expression(state));
        return true;
    default:
        return opcode == DW_CFA_GNU_args_size; /* whose one operand is of no use here */
    }
}

static void read_cfa_register(struct interpreter *state)
{
    state->rule->cfa_register = (uint8_t)min_u64(cursor_uleb128(&state->code), REGISTER_COUNT);
}

static bool run_on_cfa(struct interpreter *state, unsigned opcode)
{
    struct frame_rule *rule = state->rule;
    switch (opcode) {
    case DW_CFA_def_cfa_register:
        read_cfa_register(state);
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_offset:
        if (opcode == DW_CFA_def_cfa)
            read_cfa_register(state);
        rule->cfa_operand = (int64_t)cursor_uleb128(&state->code);
        return true;
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_offset_sf:
        if (opcode == DW_CFA_def_cfa_sf)
            read_cfa_register(state);
        rule->cfa_operand = read_offset(state, true);
        return true;
    case DW_CFA_def_cfa_expression:
        rule->cfa_register = CFA_BY_EXPRESSION;
        rule->cfa_operand = skip_expression(state);
        return true;
    default:
        return run_on_register(state, opcode);
    }
}

static bool advance(struct interpreter *state, uint64_t steps)
{
    state->location += steps * state->entry->code_factor;
    return true;
}

static bool run_instruction(struct interpreter *state)
{
    unsigned opcode = (unsigned)cursor_unsigned(&state->code, 1), operand = opcode & OPERAND_BITS;
    switch (opcode > OPERAND_BITS ? opcode - operand : opcode) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on aarch64: the return address is signed, or is no longer */
        return true;
    case DW_CFA_advance_loc:
        return advance(state, operand);
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        return advance(state, cursor_unsigned(&state->code, 1U << (opcode - DW_CFA_advance_loc1)));
    case DW_CFA_offset:
        set_rule(state, operand, RULE_AT_OFFSET, read_offset(state, false));
        return true;
    case DW_CFA_restore:
        restore_rule(state, operand);
        return true;
    case DW_CFA_remember_state:
        if (state->remembered_count == MOST_REMEMBERED)
            return false;
        state->remembered[state->remembered_count++] = *state->rule;
        return true;
    case DW_CFA_restore_state:
        if (state->remembered_count == 0)
            return false;
        *state->rule = state->remembered[--state->remembered_count];
        return true;
    default:
        return run_on_cfa(state, opcode);
    }
}

static bool run_until(struct interpreter *state, struct cursor code, uintptr_t address)
{
    state->code = code;
    while (cursor_has_more(&state->code) && state->location <= address)
        if (!run_instruction(state))
            return false;
    return true;
}

bool frame_rule_at(const struct frame_entry *entry, uintptr_t address, struct frame_rule *rule)
{
    *rule = (struct frame_rule){.expressions = entry->instructions.at,
                                .cfa_register = REGISTER_COUNT,
                                .is_signal_frame = entry->is_signal_frame};
    struct interpreter state = {.entry = entry, .location = entry->start, .rule = rule};
    if (!run_until(&state, entry->common_instructions, address))
        return false;
    state.initial = *rule;
    return run_until(&state, entry->instructions, address);
}
