/* The waits in MPI by the user's lines. The many sites under one call of a library become one, and
 * a wrapper's site becomes one for each caller that waits much. */
#ifndef MPIPROF_REPORT_FINDINGS_OWN_WAITS_H
#define MPIPROF_REPORT_FINDINGS_OWN_WAITS_H

#include "report/findings/diagnosis.h"

/* What the `site` of such a wait points to. */
struct own_site {
    struct group_key key;
    struct route route;
    const char *call; /* the MPI function that waits most there */
    double call_ns;
};

/* Leaves out the sites whose waiting has been charged. */
struct waits own_waits_gather(const struct diagnosis *diagnosis);

static inline const struct own_site *own_site_of(const struct group_key *site)
{
    return (const struct own_site *)site;
}

/* As phrase_route(). */
struct phrase phrase_own_site(const struct group_key *site, bool goes_on);

#endif
