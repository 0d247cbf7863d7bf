/* Peaks of different runs may not be added: the rank never held both. */
#ifndef MPIPROF_REPORT_COMPARE_MERGE_HEAPS_H
#define MPIPROF_REPORT_COMPARE_MERGE_HEAPS_H

#include "common/profile/profile.h"

/* Where both profiles have a rank's heap, removes the one with the lower peak. Both are normalized.
 */
void heaps_keep_higher(struct profile *a, struct profile *b);

#endif
