/* The names that a process's labels get as regions. Programs put counters in their labels, so past
 * the first few that differ only in their numbers, "step 1234" is named "step #". */
#ifndef MPIPROF_SOURCES_LABELS_NAMES_H
#define MPIPROF_SOURCES_LABELS_NAMES_H

#include "common/sources/regions/path.h"

/* Never freed. */
struct label {
    struct tidy_name tidy;
    _Atomic uint32_t numbered; /* how many labels that could have had this name kept their own */
    char text[];
};

/* Stands for those that there was no room for. */
extern const struct label label_past_limit;

enum label_search {
    LABEL_TEXT,
    LABEL_TEXT_OR_TYPE, /* it may be the mangled name of a C++ type */
    LABEL_KNOWN_TEXT,   /* gives NULL rather than a new label */
};

/* NULL for a blank text. It needs no started profiler, and keeps errno. */
const struct label *label_named(const char *text, size_t length, enum label_search search);

#endif
