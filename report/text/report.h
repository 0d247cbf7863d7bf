/* The text report, 100 columns wide: one screen that says where the time went, then the main rows
 * of the tables that matter in this job. Its options ask for all tables, or for some by name. */
#ifndef MPIPROF_REPORT_TEXT_REPORT_H
#define MPIPROF_REPORT_TEXT_REPORT_H

#include "report/analysis/analysis.h"
#include "report/render/page.h"

/* Near the start of every text report. */
#define TEXT_REPORT_LANDMARK "Useful work"

/* Each returns false if the stream or memory failed, and errno says which. */
bool text_report_write(const struct analysis *analysis, struct text_options options, FILE *stream);
bool text_summary_write(const struct analysis *analysis, struct text_options options, FILE *stream);
/* The names of the tables. */
bool text_contents_write(const struct analysis *analysis, struct text_options options,
                         FILE *stream);

#endif
