#include "common/profile/registry.h"
#include "common/profile/wire.h"
#include "tests/unit/core/seeded_profile.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(a_profile_survives_the_round_trip)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct profile sent, received;
        seeded_profile(&sent, seed);
        profile_init(&received);
        size_t bytes = 0;
        char *encoded = profile_encode(&sent, &bytes);
        REQUIRE(encoded);
        CU_ASSERT(profile_decode(&received, encoded, bytes));
        /* The rows must not point into the message. */
        explicit_bzero(encoded, bytes);
        CU_ASSERT(profiles_are_equal(&sent, &received));
        free(encoded);
        profile_release(&sent);
        profile_release(&received);
    }
}

TEST(a_message_cut_anywhere_or_too_long_or_of_another_release_adds_nothing)
{
    struct profile sent, receiver, untouched;
    seeded_profile(&sent, 1);
    seeded_profile(&receiver, 2);
    seeded_profile(&untouched, 2);
    size_t bytes = 0;
    char *encoded = profile_encode(&sent, &bytes);
    REQUIRE(encoded);
    for (size_t length = 0; length < bytes; length++)
        CU_ASSERT_FALSE(profile_decode(&receiver, encoded, length));
    /* A memory stream ends in a spare zero. */
    CU_ASSERT_FALSE(profile_decode(&receiver, encoded, bytes + 1));
    encoded[0]++; /* the first schema's column count */
    CU_ASSERT_FALSE(profile_decode(&receiver, encoded, bytes));
    CU_ASSERT(profiles_are_equal(&receiver, &untouched));
    free(encoded);
    profile_release(&sent);
    profile_release(&receiver);
    profile_release(&untouched);
}
