/* Where a report goes: the prefix that was asked for, and the fallbacks after it. */
#ifndef MPIPROF_RUNTIME_OUTPUT_DESTINATION_H
#define MPIPROF_RUNTIME_OUTPUT_DESTINATION_H

#include "common/base/compiler.h"

#include <limits.h>
#include <stdbool.h>

enum { PREFIX_CHOICES = 3 }; /* as asked, in the starting folder, in the temporary folder */

struct destination {
    char pattern[PATH_MAX];
    char start_folder[PATH_MAX]; /* the program may change its folder later */
    uint64_t run_started_unix_ns;
    int ranks;
    bool spawned;
    bool checked;
    bool warned;
};

struct prefix {
    char path[PATH_MAX];
    /* Files of this name that were written before this time may be replaced; 0 for none. */
    uint64_t replaces_before_unix_ns;
};

/* Reads the settings and the working folder. */
void destination_init(struct destination *destination) CORE_SYMBOL(destination_init);

/* Choice 0 is what was asked for. */
void destination_prefix(const struct destination *destination, int choice, struct prefix *prefix)
    CORE_SYMBOL(destination_prefix);

/* Warns, once, if the first choice cannot be written. Keeps errno. */
void destination_check(struct destination *destination) CORE_SYMBOL(destination_check);

#endif
