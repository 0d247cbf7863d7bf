/* Long arrays of figures, which often repeat. script/data.js unpacks them. */
#ifndef MPIPROF_REPORT_HTML_SERIES_H
#define MPIPROF_REPORT_HTML_SERIES_H

#include "common/profile/numbers.h"

#include <jansson.h>

/* In its JSON, an unknown figure is null, and -N stands for N more of the figure before. */
struct series {
    json_t *packed;
    wide_int last;
    int64_t repeats;
};

static inline struct series series_open(void)
{
    return (struct series){json_array(), 0, 0};
}

void series_add(struct series *series, wide_int figure);

/* NULL if memory ran out at any step. */
json_t *series_close(struct series *series);

#endif
