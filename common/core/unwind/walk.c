#include "common/core/unwind/walk.h"

#include "common/base/table.h"
#include "common/core/unwind/expression.h"
#include "common/core/unwind/lost_registers.h"

static const struct frame_rule *rule_for(struct walk *walk)
{
    struct walk_frame frame = walk->frame;
    if (!frame.code || !frame.code->unwind_index)
        return NULL;
    struct cached_rule *cached = &walk->cache->rules[table_hash(frame.address) % CACHED_RULES];
    if (cached->address == frame.address && cached->code == frame.code)
        return &cached->rule;
    struct frame_entry entry;
    bool found = eh_frame_find(frame.code->unwind_index, frame.address, &entry) &&
                 frame_rule_at(&entry, frame.address, &cached->rule);
    cached->address = frame.address;
    cached->code = found ? frame.code : NULL;
    return found ? &cached->rule : NULL;
}

static bool find_cfa(struct walk *walk, const struct frame_rule *rule, uint64_t *cfa)
{
    *cfa = 0;
    if (rule->cfa_register == CFA_BY_EXPRESSION)
        return expression_evaluate(rule->expressions + rule->cfa_operand, &walk->registers,
                                   &walk->memory, cfa);
    if (!register_is_known(&walk->registers, rule->cfa_register))
        return false;
    *cfa = walk->registers.values[rule->cfa_register] + (uint64_t)rule->cfa_operand;
    return true;
}

static bool recover(struct walk *walk, const struct frame_rule *rule, int number, uint64_t cfa,
                    uint64_t *value)
{
    enum register_rule how = rule->rules[number];
    int64_t operand = rule->operands[number];
    *value = cfa;
    switch (how) {
    case RULE_AT_OFFSET:
    case RULE_IS_OFFSET:
        *value += (uint64_t)operand;
        break;
    case RULE_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        if (!expression_evaluate(rule->expressions + operand, &walk->registers, &walk->memory,
                                 value))
            return false;
        break;
    case RULE_IN_REGISTER:
        if (!register_is_known(&walk->registers, (uint64_t)operand))
            return false;
        *value = walk->registers.values[operand];
        break;
    default:
        return false;
    }
    return (how != RULE_AT_OFFSET && how != RULE_AT_EXPRESSION) ||
           stack_memory_read(&walk->memory, *value, value);
}

static bool find_caller(struct walk *walk, const struct frame_rule *rule, struct registers *caller)
{
    uint64_t cfa;
    if (!find_cfa(walk, rule, &cfa))
        return false;
    *caller = walk->registers;
    caller->values[REGISTER_SP] = cfa;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        if (rule->rules[number] == RULE_UNCHANGED)
            continue;
        uint64_t bit = UINT64_C(1) << number;
        bool known = recover(walk, rule, number, cfa, &caller->values[number]);
        caller->known = known ? caller->known | bit : caller->known & ~bit;
    }
    caller->values[REGISTER_PC] = caller->values[REGISTER_RETURN] & ADDRESS_BITS;
    /* Only a signal's handler may run on another stack than the code before it, and only a function
     * that keeps its return address in a register may use none. */
    bool may_use_no_stack = caller->values[REGISTER_PC] != walk->registers.values[REGISTER_PC] &&
                            rule->rules[REGISTER_RETURN] == RULE_UNCHANGED;
    return register_is_known(caller, REGISTER_RETURN) && register_is_known(caller, REGISTER_SP) &&
           (rule->is_signal_frame ||
            caller->values[REGISTER_SP] + may_use_no_stack > walk->registers.values[REGISTER_SP]);
}

static void enter_frame(struct walk *walk, uintptr_t address)
{
    const struct loaded_code *code = walk->frame.code;
    if (!code || address < code->start || address >= code->end)
        code = code_map_find(address, &walk->cache->misses);
    walk->frame = (struct walk_frame){address, code};
}

void walk_begin(struct walk *walk, struct walk_cache *cache)
{
    walk->frame.code = NULL;
    walk->is_complete = false;
    walk->memory = (struct stack_memory){.page = UINTPTR_MAX};
    walk->cache = cache;
    enter_frame(walk, walk->registers.values[REGISTER_PC]);
}

void walk_begin_in_copy(struct walk *walk, struct walk_cache *cache, struct stack_copy *copy,
                        uintptr_t stack_pointer, uintptr_t program_counter)
{
    walk->registers = (struct registers){
        .known = UINT64_C(1) << REGISTER_SP | UINT64_C(1) << REGISTER_PC,
        .values = {[REGISTER_SP] = stack_pointer, [REGISTER_PC] = program_counter}};
    walk_begin(walk, cache);
    walk->memory.copy = copy;
}

static void complete_registers(struct walk *walk, const struct frame_rule *rule)
{
    struct frame_entry entry;
    if (lost_registers_are_needed(&walk->registers, rule) &&
        eh_frame_find(walk->frame.code->unwind_index, walk->frame.address, &entry))
        lost_registers_recover(&walk->registers, rule, entry.start, &walk->memory);
}

bool walk_next(struct walk *walk)
{
    const struct frame_rule *rule = rule_for(walk);
    if (rule && walk->memory.copy)
        complete_registers(walk, rule);
    struct registers caller;
    walk->is_complete = rule && rule->rules[REGISTER_RETURN] == RULE_LOST;
    if (!rule || walk->is_complete || !find_caller(walk, rule, &caller))
        return false;
    walk->registers = caller;
    /* A return address may lie past the function's end; an interrupted instruction does not. */
    enter_frame(walk, caller.values[REGISTER_PC] - !rule->is_signal_frame);
    return true;
}
