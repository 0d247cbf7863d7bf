/* The formats of `mpiprof report` that are for timeline viewers. They read the trace, and cut it at
 * the very times that were asked for, so they need no analysis of a rank or a stretch. */
#ifndef MPIPROF_CLI_TIMELINE_EXPORT_H
#define MPIPROF_CLI_TIMELINE_EXPORT_H

#include "cli/output.h"
#include "cli/stretch.h"

struct timeline_request {
    const char *profile; /* as given */
    struct selection selection;
    struct stretch_options times;
};

/* Each returns an exit status, and has said why if it failed. */
int export_chrome(struct output *output, const struct timeline_request *request);
int export_otf2(struct output *output, const struct timeline_request *request);

#endif
