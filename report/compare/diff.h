/* What changed from one run to another. */
#ifndef MPIPROF_REPORT_COMPARE_DIFF_H
#define MPIPROF_REPORT_COMPARE_DIFF_H

#include "report/compare/costs.h"
#include "report/text/report.h"

#include <jansson.h>

struct change {
    const struct cost *before, *after; /* one may be NULL: it never ran there */
    wide_int change_ns;                /* negative for a fall */
    bool within_noise;                 /* of sampling */
};

struct diff {
    struct run before, after;
    struct change *changes; /* largest first, up or down */
    size_t change_count;
};

/* Leaves out the kinds of cost that either run did not measure. */
struct diff diff_of(struct run before, struct run after, struct arena *arena);

/* False if the stream or memory failed, and errno says which. */
bool diff_write_text(const struct diff *diff, struct text_options options, FILE *stream);

/* NULL when out of memory. */
json_t *diff_value(const struct diff *diff);

#endif
