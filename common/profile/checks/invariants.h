/* What holds in every sound profile, and so what its readers may rely on. */
#ifndef MPIPROF_COMMON_PROFILE_CHECKS_INVARIANTS_H
#define MPIPROF_COMMON_PROFILE_CHECKS_INVARIANTS_H

#include "common/profile/profile.h"

/* Checks a normalized profile. Returns false, and describes the first fault in `problem`, unless:
 * there is one job and at least one rank; required columns are known; every rank and thread that
 * a row names has a row of its own; and each row's figures agree with each other. */
bool profile_check(const struct profile *profile, char *problem, size_t size)
    CORE_SYMBOL(profile_check);

/* Normalizes the profile, and drops the rows that keep it from passing profile_check(). Its job
 * and ranks are taken to be sound. Returns whether any row was dropped. */
bool profile_drop_faulty_rows(struct profile *profile);

#endif
