/* Gathers the waiting in MPI by its cause, wherever it shows. */
#ifndef MPIPROF_REPORT_FINDINGS_DELAYS_H
#define MPIPROF_REPORT_FINDINGS_DELAYS_H

#include "report/findings/late_ranks.h"

/* The waiting at one of `own_waits`' sites or, with no site, of the ranks that finish early. */
struct symptom {
    struct waits site;
    enum finding_kind kind;
    struct lateness lateness;
    double *held_ns;  /* for each load: the wall time that one of its ranks waits */
    double waited_ns; /* the sum of that over all ranks */
    double cost_ns;
    bool is_echo; /* its late rank was itself held up by the delay, so it adds no gain */
};

/* All the waiting that has one cause. */
struct delay {
    const struct symptom **symptoms; /* the first gives the finding its kind and place */
    size_t count;
    struct lateness lateness; /* over all but the echoes, as is the next */
    double waited_ns;
    double cost_ns;
    double share; /* of both, that the cause explains */
};

struct delays {
    struct delay *items;
    size_t count;
};

/* From the diagnosis's `own_waits`. */
struct delays delays_gather(const struct diagnosis *diagnosis);

#endif
