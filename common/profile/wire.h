/* The compact form in which ranks pass profiles to each other. It is never saved. */
#ifndef MPIPROF_PROFILE_WIRE_H
#define MPIPROF_PROFILE_WIRE_H

#include "common/profile/profile.h"

/* Returns memory for the caller to free, or NULL when there is none. */
char *profile_encode(const struct profile *profile, size_t *bytes) CORE_SYMBOL(profile_encode);

/* Adds the encoded rows, not normalized. Returns false, having added no row, for bytes that
 * profile_encode() of this release did not make. */
bool profile_decode(struct profile *profile, const char *encoded, size_t bytes)
    CORE_SYMBOL(profile_decode);

#endif
