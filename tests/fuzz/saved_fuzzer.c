/* Any bytes as a saved profile: they give a report, or a refusal that says why. */
#include "common/profile/registry.h"
#include "report/saved/saved.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/profiles.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char problem[SAVED_PROBLEM_BYTES];
    struct profile profile;
    profile_init(&profile);
    FILE *stream = fmemopen((void *)data, size, "r");
    if (saved_read(stream, &profile, problem))
        report_if_sound(&profile);
    else
        assert(strncmp(problem, "it ", 3) == 0);
    fclose(stream);
    profile_release(&profile);
    return 0;
}
