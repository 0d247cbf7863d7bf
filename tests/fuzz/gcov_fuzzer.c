/* Any bytes as what gcov prints. */
#include "common/sources/coverage/unit.c" // NOLINT(bugprone-suspicious-include): for add_unit()

#include "common/profile/registry.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile counts;
    profile_init(&counts);
    add_unit(&(struct reading){.counts = &counts}, fmemopen((void *)data, size, "r"));
    FOR_EACH_ROW (line_count_row, row, &counts, ROWS_LINE_COUNTS)
        assert(row->file && row->line > 0 && row->count >= UNKNOWN);
    profile_release(&counts);
    return 0;
}
