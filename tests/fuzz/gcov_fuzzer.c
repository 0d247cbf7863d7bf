/* Any bytes as what gcov prints. */
#include "common/sources/coverage/unit.c" // NOLINT(bugprone-suspicious-include): for add_unit()

#include "common/profile/registry.h"
#include "tests/fuzz/fuzzer.h"

static FILE *output;

FILE *gcov_run(const struct reading *reading, const char *data_path)
{
    (void)reading, (void)data_path;
    return output;
}

bool gcov_choose(struct reading *reading, int version)
{
    (void)reading, (void)version;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile counts;
    profile_init(&counts);
    output = fmemopen((void *)data, size, "r");
    add_unit(&(struct reading){.counts = &counts}, "unit.gcda");
    FOR_EACH_ROW (line_count_row, row, &counts, ROWS_LINE_COUNTS)
        assert(row->file && row->line > 0 && row->count >= UNKNOWN);
    profile_release(&counts);
    return 0;
}
