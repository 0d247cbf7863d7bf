/* Lets an MPI back end act just before the MPI's calls of PMIx_Put and PMIx_Fence, which the front
 * library intercepts. */
#ifndef MPIPROF_SOURCES_MPI_PMIX_OBSERVER_H
#define MPIPROF_SOURCES_MPI_PMIX_OBSERVER_H

#include "common/base/compiler.h"

struct pmix_call {
    const void *function; /* the definition that is about to be called */
    const char *prefix;   /* of all the symbols of that copy of PMIx */
    const char *key;      /* that is put; NULL for a fence */
    uint8_t scope;
};

/* NULL while nothing observes. */
extern void (*_Atomic pmix_observer)(const struct pmix_call *call) CORE_SYMBOL(pmix_observer);

#endif
