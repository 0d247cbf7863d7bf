/* Any bytes as a function's unwind entry, and as a DWARF expression. The unwinder trusts the
 * lengths and offsets that the linker wrote, as the C++ runtime does, so those are made right here.
 */
#include "common/core/unwind/expression.h"
#include "common/core/unwind/frame_rule.h"
#include "tests/fuzz/fuzzer.h"

#include <dwarf.h>
#include <stdlib.h>

/* An index of one row, then a common entry and a function's entry. */
struct index {
    uint8_t version, section_encoding, count_encoding, row_encoding;
    int32_t section, count, start, entry;
};

static uint8_t *put_entry(uint8_t *at, uint32_t id, struct cursor contents)
{
    size_t bytes = (size_t)(contents.end - contents.at);
    uint32_t header[] = {(uint32_t)(sizeof id + bytes), id};
    return mempcpy(mempcpy(at, header, sizeof header), contents.at, bytes);
}

static void read_entries(struct cursor input)
{
    enum { HEADER_BYTES = 8, LENGTH_BYTES = 4 };
    uintptr_t address = cursor_unsigned(&input, 2);
    struct cursor common = cursor_take(&input, cursor_unsigned(&input, 1));
    uint8_t *tables =
        malloc(sizeof(struct index) + 2UL * HEADER_BYTES + (size_t)(input.end - common.at));
    uint8_t *first = tables + sizeof(struct index), *second = put_entry(first, 0, common);
    put_entry(second, (uint32_t)(second + LENGTH_BYTES - first), input);
    *(struct index *)tables = (struct index){
        1, DW_EH_PE_sdata4,           DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4, 0, 1,
        0, (int32_t)(second - tables)};
    struct frame_entry entry;
    struct frame_rule rule;
    if (eh_frame_find(tables, (uintptr_t)tables + address, &entry))
        frame_rule_at(&entry, (uintptr_t)tables + address, &rule);
    free(tables);
}

static void run_instructions(struct cursor input)
{
    struct cursor common = cursor_take(&input, cursor_unsigned(&input, 1));
    struct frame_entry entry = {
        .code_factor = 1, .data_factor = -8, .common_instructions = common, .instructions = input};
    struct frame_rule rule;
    if (frame_rule_at(&entry, 1000, &rule))
        assert(rule.cfa_register <= REGISTER_COUNT || rule.cfa_register == CFA_BY_EXPRESSION);
}

static void evaluate(const uint8_t *data, size_t size)
{
    if (size < 2 || data[0] >= min_u64(size, 0x80))
        return;
    struct registers registers = {0};
    registers_from_here(&registers);
    expression_evaluate(data, &registers, &(struct stack_memory){.page = UINTPTR_MAX},
                        &(uint64_t){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_entries((struct cursor){data, data + size});
    run_instructions((struct cursor){data, data + size});
    evaluate(data, size);
    return 0;
}
