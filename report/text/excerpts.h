/* What the default text report has after its findings: the tables that a finding's figures come
 * from, those that hold much of the time, and those that the user asked the job to measure. */
#ifndef MPIPROF_REPORT_TEXT_EXCERPTS_H
#define MPIPROF_REPORT_TEXT_EXCERPTS_H

#include "report/text/contents.h"

/* Writes the main rows of a part, or nothing. Returns whether the part matters in this job. */
bool excerpt_write(struct page *page, const struct analysis *analysis,
                   const struct report_part *part);

#endif
