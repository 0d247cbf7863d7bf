/* An example of a source: counts and times the calls of usleep(), by calling line. */
#ifndef MPIPROF_SOURCES_NAPS_SOURCE_H
#define MPIPROF_SOURCES_NAPS_SOURCE_H

#include "common/sources/naps/rows.h"

struct nap {
    struct nap_record *record; /* NULL if the call is not measured */
    uint64_t start_ticks;
};

/* The wrapper calls these around the real function. Both keep errno. */
struct nap nap_begin(const void *return_address) CORE_SYMBOL(nap_begin);
void nap_end(struct nap nap) CORE_SYMBOL(nap_end);

#endif
