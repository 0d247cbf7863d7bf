#include "common/core/unwind/lost_registers.h"

#include <link.h>
#include <string.h>

enum { WORD_BYTES = 8 };

struct segment_search {
    uintptr_t start;
    size_t bytes;
    unsigned flags;
};

static int has_segment(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    const struct segment_search *search = argument;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        uintptr_t offset = search->start - module->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz &&
            offset + search->bytes <= segment->p_memsz)
            return (segment->p_flags & search->flags) == search->flags;
    }
    return 0;
}

/* False unless the bytes lie in a module's segment that is readable and has these flags. */
__attribute__((no_sanitize("address", "thread"))) static bool
read_module(uintptr_t start, void *buffer, size_t bytes, unsigned flags)
{
    if (start < SMALLEST_PAGE_BYTES ||
        !dl_iterate_phdr(has_segment, &(struct segment_search){start, bytes, flags | PF_R}))
        return false;
    const volatile unsigned char *source = (const void *)start; // NOLINT(performance-no-int-to-ptr)
    for (size_t index = 0; index < bytes; index++)
        ((unsigned char *)buffer)[index] = source[index];
    return true;
}

static void set_register(struct registers *registers, int number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

#if defined(__x86_64__)

enum { REGISTER_FP = 6, MOST_PROLOGUE_BYTES = 96, MOST_WORDS_SEARCHED = 1024 };

static int64_t signed_at(const unsigned char *bytes)
{
    int32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* What the prologue takes below the frame pointer: its pushes, and its first `sub $N, %rsp`. */
static uint64_t least_frame_bytes(const struct frame_rule *rule, uintptr_t function, uintptr_t pc)
{
    int64_t pushed = 0;
    for (int number = 0; number < REGISTER_COUNT; number++)
        if (rule->rules[number] == RULE_AT_OFFSET && -rule->operands[number] > pushed)
            pushed = -rule->operands[number];
    uint64_t bytes = excess_u64((uint64_t)pushed, 2 * (uint64_t)WORD_BYTES);
    unsigned char code[MOST_PROLOGUE_BYTES + 8] = {0};
    size_t length = min_u64(pc - function, MOST_PROLOGUE_BYTES);
    if (!read_module(function, code, length, PF_X))
        return bytes;
    for (const unsigned char *at = code; at < code + length; at++) {
        if (memcmp(at, "\x48\x83\xec", 3) == 0 || memcmp(at, "\x48\x83\xc4\x80", 4) == 0)
            return bytes + at[3];
        if (memcmp(at, "\x48\x81\xec", 3) == 0)
            return bytes + (uint32_t)signed_at(at + 3);
    }
    return bytes;
}

static bool slot_holds(uintptr_t slot, uintptr_t function)
{
    uintptr_t target;
    return read_module(slot, &target, sizeof target, 0) && target == function;
}

/* Whether it is an entry of the PLT: perhaps endbr64 and bnd, then `jmp *slot(%rip)`. */
static bool stub_leads_to(uintptr_t stub, uintptr_t function)
{
    unsigned char code[11];
    if (!read_module(stub, code, sizeof code, PF_X))
        return false;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code[at] == 0xf2;
    return memcmp(code + at, "\xff\x25", 2) == 0 &&
           slot_holds(stub + at + 6 + (uint64_t)signed_at(code + at + 2), function);
}

enum call_match { NO_CALL, SOME_CALL, CALL_OF_FUNCTION };

static enum call_match call_before(uintptr_t address, uintptr_t function)
{
    enum { LONGEST_CALL = 7, OPERATION_BITS = 0x38, INDIRECT_CALL = 0x10 };
    unsigned char code[LONGEST_CALL], *end = code + sizeof code;
    if (!read_module(address - sizeof code, code, sizeof code, PF_X))
        return NO_CALL;
    uintptr_t target = address + (uint64_t)signed_at(end - 4);
    if (end[-5] == 0xe8)
        return target == function || stub_leads_to(target, function) ? CALL_OF_FUNCTION : SOME_CALL;
    if (memcmp(end - 6, "\xff\x15", 2) == 0 && slot_holds(target, function))
        return CALL_OF_FUNCTION;
    for (const unsigned char *at = code; at + 1 < end; at++)
        if (at[0] == 0xff && (at[1] & OPERATION_BITS) == INDIRECT_CALL)
            return SOME_CALL;
    return NO_CALL;
}

bool lost_registers_are_needed(const struct registers *registers, const struct frame_rule *rule)
{
    return !register_is_known(registers, REGISTER_FP) && !rule->is_signal_frame &&
           (rule->cfa_register == REGISTER_FP || rule->cfa_register == CFA_BY_EXPRESSION);
}

/* The return address lies just above where the frame pointer points. A frame is larger than its
 * prologue says after alloca() or alignment, and its unused words may hold the return addresses of
 * earlier calls. So further up, only a call of this very function counts. */
void lost_registers_recover(struct registers *registers, const struct frame_rule *rule,
                            uintptr_t function, struct stack_memory *memory)
{
    uint64_t frame = registers->values[REGISTER_SP] +
                     least_frame_bytes(rule, function, registers->values[REGISTER_PC]);
    uint64_t word;
    for (int tried = 0;
         tried < MOST_WORDS_SEARCHED && stack_memory_read(memory, frame + WORD_BYTES, &word);
         tried++, frame += WORD_BYTES)
        if (call_before(word, function) >= (tried ? CALL_OF_FUNCTION : SOME_CALL)) {
            set_register(registers, REGISTER_FP, frame);
            return;
        }
}

#else

enum { REGISTER_FP = 29 };

static bool follows_call(uintptr_t address)
{
    uint32_t instruction;
    return read_module(address - sizeof instruction, &instruction, sizeof instruction, PF_X) &&
           ((instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfffffc1f) == 0xd63f0000);
}

bool lost_registers_are_needed(const struct registers *registers, const struct frame_rule *rule)
{
    return !register_is_known(registers, REGISTER_RETURN) &&
           rule->rules[REGISTER_RETURN] == RULE_UNCHANGED && rule->cfa_register == REGISTER_SP;
}

/* A function that calls no other leaves no trace of its caller, which is therefore passed over.
 * GCC starts that caller's frame with a record of the next: its frame pointer and return address.
 * That next frame starts with a record too, so its frame pointer is its stack pointer. */
void lost_registers_recover(struct registers *registers, const struct frame_rule *rule,
                            uintptr_t function, struct stack_memory *memory)
{
    (void)function;
    uint64_t record = registers->values[REGISTER_SP] + (uint64_t)rule->cfa_operand, frame, address;
    if (!stack_memory_read(memory, record, &frame) || frame <= record ||
        !stack_memory_read(memory, record + WORD_BYTES, &address) ||
        !follows_call(address & ADDRESS_BITS))
        return;
    set_register(registers, REGISTER_RETURN, address);
    set_register(registers, REGISTER_FP, frame);
    set_register(registers, REGISTER_SP, frame - (uint64_t)rule->cfa_operand);
}

#endif
