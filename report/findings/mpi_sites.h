/* What the rules ask of an MPI call's site, and how they charge its time. */
#ifndef MPIPROF_REPORT_FINDINGS_MPI_SITES_H
#define MPIPROF_REPORT_FINDINGS_MPI_SITES_H

#include "report/findings/diagnosis.h"

bool site_is_io(const struct call_summary *site);

/* Sent and received. */
double site_bytes(const struct call_summary *site);

double site_mean_size(const struct call_summary *site);

/* Whether it has many messages, whose mean size is below that. */
bool site_has_tiny(const struct call_summary *site, double tiny_bytes);

/* Its time but for waiting. */
double site_transfer_ns(const struct call_summary *site);

/* May be NULL. */
const struct route *site_route(const struct diagnosis *diagnosis, const struct call_summary *site);

/* Charges each rank's time at a site, with or without its waiting, under the key of `subject`. */
void charge_site(struct diagnosis *diagnosis, enum finding_kind kind,
                 const struct call_summary *site, const struct call_summary *subject,
                 bool with_waits);

/* The site with most of a loss that was charged so. */
struct phrase phrase_charged_site(const struct loss *loss, bool goes_on);

#endif
