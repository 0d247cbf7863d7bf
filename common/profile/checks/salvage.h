/* Keeps the sound rows of a damaged profile. It knows no table: profile_check() is the judge. */
#ifndef MPIPROF_PROFILE_SALVAGE_H
#define MPIPROF_PROFILE_SALVAGE_H

#include "common/profile/profile.h"

/* Normalizes the profile, and drops the rows that keep it from passing profile_check(). Its job
 * and ranks are taken to be sound. Returns whether any row was dropped. */
bool profile_drop_faulty_rows(struct profile *profile);

#endif
