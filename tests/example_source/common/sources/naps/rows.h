/* The calls of usleep() at one place, as a profile and as a running thread keep them. */
#ifndef MPIPROF_SOURCES_NAPS_ROWS_H
#define MPIPROF_SOURCES_NAPS_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"

struct nap_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    wide_int calls;
    wide_int time_ns;
};

/* It lies in the state file, which outlives a crash, and so holds no pointers. */
struct nap_record {
    struct site_label label;
    uint64_t calls;
    uint64_t ticks;
};

#endif
