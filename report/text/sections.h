/* The parts of the text report that are not tables. */
#ifndef MPIPROF_REPORT_TEXT_SECTIONS_H
#define MPIPROF_REPORT_TEXT_SECTIONS_H

#include "report/analysis/analysis.h"
#include "report/render/page.h"

void text_first_screen(struct page *page, const struct analysis *analysis);
/* Its middle: the bars, the efficiency, the first findings and the hottest code. */
void text_time_and_findings(struct page *page, const struct analysis *analysis);

/* The findings that fit on the first screen, or a line that says there are none. Returns about how
 * many lines that took. The others come later. */
size_t text_first_findings(struct page *page, const struct analysis *analysis, size_t room_lines);
void text_other_findings(struct page *page, const struct analysis *analysis, size_t room_lines);

/* What there is to say beside the findings: why there are none, or what they leave out. */
void text_verdict(struct page *page, const struct analysis *analysis);

/* The lines that the bars leave for findings on the first screen. */
size_t text_room_for_findings(const struct analysis *analysis);

/* One line, if much of the time in MPI, OpenMP, I/O or offload was spent waiting for a core. */
void text_no_core(struct page *page, const struct analysis *analysis);

/* One line, if it is known. */
void text_efficiency(struct page *page, const struct analysis *analysis);
/* Its factors' own factors, under a heading. */
void text_efficiency_parts(struct page *page, const struct analysis *analysis);

/* Says what was not measured. The first screen has room for only the first remarks. */
void text_first_remarks(struct page *page, const struct analysis *analysis);
void text_other_remarks(struct page *page, const struct analysis *analysis);

/* These write nothing without a trace, and the first only if that lacks anything. */
void text_trace_losses(struct page *page, const struct analysis *analysis);
void text_trace_size(struct page *page, const struct analysis *analysis);
bool text_trace_has_losses(const struct analysis *analysis);

/* In place of the first screen, in a report on one rank or thread, or of some tables. */
void text_header(struct page *page, const struct analysis *analysis);

/* Where the time went that the user waited, if not all in the run. */
void text_whole_command(struct page *page, const struct analysis *analysis);

/* Says so if the profile covers only part of the run. */
void text_window(struct page *page, const struct analysis *analysis);
/* These write nothing for a job that finished. The first says that it did not, and is short. */
void text_incomplete(struct page *page, const struct analysis *analysis);
void text_incomplete_at_length(struct page *page, const struct analysis *analysis);
void text_last_stacks(struct page *page, const struct analysis *analysis, size_t most_groups);
void text_hang(struct page *page, const struct analysis *analysis, size_t most_lines);

#endif
