/* OTF2's terms for what a call or a construct does. */
#ifndef MPIPROF_REPORT_EXPORT_OTF2_ROLES_H
#define MPIPROF_REPORT_EXPORT_OTF2_ROLES_H

#include "report/export/events/run.h"

#include <otf2/otf2.h>

struct collective_kind {
    const char *name;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

/* For the name of an MPI function that is known to be collective. NULL if it does not say which
 * operation that is, as with MPI_Start. */
const struct collective_kind *collective_kind_of(const char *name);

OTF2_RegionRole role_of(const struct trace_site *site, const struct exported_site *names,
                        bool is_wait);

#endif
