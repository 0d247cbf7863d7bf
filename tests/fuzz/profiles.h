/* What the fuzzers that yield a profile share. */
#ifndef MPIPROF_TESTS_FUZZ_PROFILES_H
#define MPIPROF_TESTS_FUZZ_PROFILES_H

#include "common/profile/profile.h"

/* One of the profiles that match STORED_PROFILES, a pattern in the environment. Any number will do.
 */
const struct profile *stored_profile(unsigned number);

/* Normalizes the profile and, if it passes its check, writes it in every format. */
void report_if_sound(struct profile *profile);

#endif
