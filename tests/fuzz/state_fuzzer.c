/* Any bytes as a dead process's state file: they give a sound profile, or a refusal. */
#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/state_image.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/profiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Records lie at fixed places, mostly at the start of a block, so no byte may move. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    enum { WINDOW_BYTES = 16, MOST_DRAWS = 1000 };
    static const uint8_t unused[WINDOW_BYTES];
    if (size < STATE_BLOCK_BYTES || seed % 100 == 0)
        return LLVMFuzzerMutate(data, size, most);
    uint8_t *window = data;
    for (int draws = 0; draws < MOST_DRAWS; draws++) {
        window = data + (size_t)rand_r(&seed) % (size / WINDOW_BYTES) * WINDOW_BYTES;
        if (memcmp(window, unused, WINDOW_BYTES) != 0 || rand_r(&seed) % 50 == 0)
            break;
    }
    LLVMFuzzerMutate(window, WINDOW_BYTES, WINDOW_BYTES);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile profile;
    profile_init(&profile);
    struct state_image image;
    if (!state_image_open(&image, data, size, size)) {
        state_image_add_to(&image, state_image_seen_ticks(&image), END_INCOMPLETE, &profile);
        state_image_release(&image);
        char problem[256];
        profile_normalize(&profile);
        if (!profile_check(&profile, problem, sizeof problem)) {
            fprintf(stderr, "an unsound profile: %s\n", problem);
            abort();
        }
        report_if_sound(&profile);
    }
    profile_release(&profile);
    return 0;
}
