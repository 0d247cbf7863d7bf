/* Any bytes as a message of the merge between ranks: they add no row, or rows that can be sent on.
 */
#include "common/profile/registry.h"
#include "common/profile/wire.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/profiles.h"

#include <stdlib.h>
#include <string.h>

/* The form changes with the schemas, so real messages are made here, and not stored. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    enum { MUTATIONS_PER_MESSAGE = 101 };
    if (seed % MUTATIONS_PER_MESSAGE != 0)
        return LLVMFuzzerMutate(data, size, most);
    char *encoded = profile_encode(stored_profile(seed), &size);
    size = min_u64(size, most);
    memcpy(data, encoded, size);
    free(encoded);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile profile, sent_on;
    profile_init(&profile);
    profile_init(&sent_on);
    bool decoded = profile_decode(&profile, (const char *)data, size);
    profile_normalize(&profile);
    char *encoded = profile_encode(&profile, &size);
    if (!profile_decode(&sent_on, encoded, size))
        abort();
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        assert(sent_on.sets[kind].count == (decoded ? profile.sets[kind].count : 0));
    free(encoded);
    profile_release(&sent_on);
    profile_release(&profile);
    return 0;
}
