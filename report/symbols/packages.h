/* Finds the modules that a package manager installed, under a prefix of any name. */
#ifndef MPIPROF_REPORT_SYMBOLS_PACKAGES_H
#define MPIPROF_REPORT_SYMBOLS_PACKAGES_H

#include "common/profile/profile.h"

/* Sets `package_prefix` in the module rows. */
void packages_find(struct profile *profile);

#endif
