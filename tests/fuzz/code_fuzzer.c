/* Any bytes as x86-64 code. The input stands in for the one loaded segment and the one function, so
 * that AddressSanitizer sees any read outside it. */
#include "libompprof/code/branch.h"
#include "libompprof/code/instructions.h"
#include "libompprof/code/tail_call.h"
#include "tests/fuzz/fuzzer.h"

#include <unwind.h>

static struct code_range segment;

struct code_range range_around(const void *address)
{
    return range_holds(segment, address) ? segment : (struct code_range){0};
}

bool range_is_readable(const void *address, size_t bytes)
{
    return range_holds(range_around(address), (const void *)((uintptr_t)address + bytes - 1));
}

void *_Unwind_FindEnclosingFunction(void *return_address)
{
    return range_holds(segment, (const void *)((uintptr_t)return_address - 1))
               ? (void *)segment.start
               : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    segment = (struct code_range){(uintptr_t)data, size};
    tail_call_in(data);
    for (size_t offset = 0; offset <= size; offset++) {
        branch_when_true(data + offset);
        tail_call_target(data + offset);
        if (offset >= 3)
            instruction_call_register(data + offset);
    }
    return 0;
}
