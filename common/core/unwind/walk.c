#include "common/core/unwind/walk.h"

#include "common/base/table.h"
#include "common/core/unwind/expression.h"
#include "common/core/unwind/lost_registers.h"

/* The entries of the code map lie in one array, so their positions tell them apart. */
static uint64_t key_of(struct walk_frame frame)
{
    return frame.address ^ (uintptr_t)frame.code / sizeof *frame.code << 48;
}

static const struct simple_rule *cached_simple_rule(const struct walk *walk)
{
    uint64_t key = key_of(walk->frame);
    const struct cached_simple_rule *pair =
        walk->cache->simple[table_hash(key) % CACHED_SIMPLE_PAIRS];
    return pair[0].key == key ? &pair[0].rule : pair[1].key == key ? &pair[1].rule : NULL;
}

/* An interrupted instruction seldom comes again, so it pushes out only the second of a pair. */
static void cache_simple_rule(struct walk *walk, const struct simple_rule *rule)
{
    uint64_t key = key_of(walk->frame);
    struct cached_simple_rule *pair = walk->cache->simple[table_hash(key) % CACHED_SIMPLE_PAIRS];
    if (walk->steps > 0 && pair[0].key != key)
        pair[1] = pair[0];
    pair[walk->steps == 0] = (struct cached_simple_rule){key, *rule};
}

/* Adds the rule to the cache that suits it. The result may be `room`. */
static const struct frame_rule *rule_for(struct walk *walk, struct frame_rule *room)
{
    struct walk_frame frame = walk->frame;
    struct cached_rule *cached = &walk->cache->rules[table_hash(frame.address) % CACHED_RULES];
    if (cached->address == frame.address && cached->code == frame.code)
        return &cached->rule;
    struct frame_entry entry;
    if (!eh_frame_find(frame.code->unwind_index, frame.address, &entry) ||
        !frame_rule_at(&entry, frame.address, room))
        return NULL;
    struct simple_rule simple;
    if (simple_rule_from(room, &simple))
        cache_simple_rule(walk, &simple);
    else
        *cached = (struct cached_rule){frame.code, frame.address, *room};
    return room;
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
    if (how != RULE_AT_OFFSET && how != RULE_AT_EXPRESSION)
        return true;
    if (number == REGISTER_RETURN && !rule->is_signal_frame)
        walk->return_slot = *value;
    return stack_memory_read(&walk->memory, *value, value);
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

static bool holds(const struct loaded_code *code, uintptr_t address)
{
    return address >= code->start && address < code->end;
}

static const struct loaded_code *find_code(struct walk *walk, uintptr_t address)
{
    for (size_t index = 0; index < min_u64(walk->module_count, MODULES_PER_WALK); index++)
        if (holds(walk->modules[index], address))
            return walk->modules[index];
    const struct loaded_code *code = code_map_find(address, &walk->cache->misses);
    if (code)
        walk->modules[walk->module_count++ % MODULES_PER_WALK] = code;
    return code;
}

ALWAYS_INLINE void enter_frame(struct walk *walk, uintptr_t address)
{
    if (!walk->frame.code || !holds(walk->frame.code, address))
        walk->frame.code = find_code(walk, address);
    walk->frame.address = address;
}

void walk_begin(struct walk *walk, struct walk_cache *cache)
{
    walk->frame.code = NULL;
    walk->is_complete = false;
    walk->return_slot = walk->steps = walk->module_count = 0;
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

__attribute__((noinline)) static bool step_by_any_rule(struct walk *walk)
{
    struct frame_rule room;
    const struct frame_rule *rule = rule_for(walk, &room);
    walk->return_slot = 0;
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

/* False, with nothing changed, unless the saved registers lie in one page that can be read. Out of
 * the sanitizers' sight: these words belong to other functions. */
__attribute__((no_sanitize("address", "thread"))) static bool
step_in_one_page(struct walk *walk, const struct simple_rule *rule, uint64_t cfa)
{
    uintptr_t lowest = cfa - rule->lowest_below;
    uint64_t word;
    if (walk->memory.copy || page_of(lowest) != page_of(lowest + rule->span_words * sizeof word) ||
        !stack_memory_read(&walk->memory, lowest, &word))
        return false;
    const uint64_t *words = (const uint64_t *)lowest;
    const uint8_t *above = rule->words_above;
    for (uint32_t saved = rule->saved; saved; saved &= saved - 1)
        walk->registers.values[__builtin_ctz(saved)] = words[*above++];
    walk->registers.known |= rule->saved;
    /* The return address has the highest number. */
    walk->return_slot = (uintptr_t)&words[above[-1]];
    return true;
}

static bool step_word_by_word(struct walk *walk, const struct simple_rule *rule, uint64_t cfa)
{
    struct registers *registers = &walk->registers;
    const uint8_t *above = rule->words_above;
    for (uint32_t saved = rule->saved; saved; saved &= saved - 1) {
        int number = __builtin_ctz(saved);
        uint64_t bit = UINT64_C(1) << number;
        walk->return_slot = cfa - rule->lowest_below + *above++ * sizeof(uint64_t);
        bool known =
            stack_memory_read(&walk->memory, walk->return_slot, &registers->values[number]);
        registers->known = known ? registers->known | bit : registers->known & ~bit;
    }
    return register_is_known(registers, REGISTER_RETURN);
}

static bool step(struct walk *walk)
{
    if (!walk->frame.code || !walk->frame.code->unwind_index)
        return false;
    const struct simple_rule *rule = cached_simple_rule(walk);
    struct registers *registers = &walk->registers;
    if (!rule || !register_is_known(registers, rule->cfa_register))
        return step_by_any_rule(walk);
    uint64_t cfa = registers->values[rule->cfa_register] + rule->cfa_offset;
    if (cfa <= registers->values[REGISTER_SP] ||
        !(step_in_one_page(walk, rule, cfa) || step_word_by_word(walk, rule, cfa)))
        return false;
    registers->values[REGISTER_SP] = cfa;
    registers->values[REGISTER_PC] = registers->values[REGISTER_RETURN] & ADDRESS_BITS;
    enter_frame(walk, registers->values[REGISTER_PC] - 1);
    return true;
}

bool walk_next(struct walk *walk)
{
    bool has_caller = step(walk);
    walk->steps++;
    return has_caller;
}
