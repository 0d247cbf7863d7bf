/* Profiles with rows of every kind, made from the schemas, so that a new column is tested too. */
#ifndef MPIPROF_TESTS_SEEDED_PROFILE_H
#define MPIPROF_TESTS_SEEDED_PROFILE_H

#include "common/profile/profile.h"

/* Initializes a normalized profile. Its keys come from few values, so two profiles share many. */
void seeded_profile(struct profile *profile, uint64_t seed);

bool profiles_are_equal(const struct profile *a, const struct profile *b);

#endif
