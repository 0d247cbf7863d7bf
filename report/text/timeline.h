/* The parts of the text report that say when. */
#ifndef MPIPROF_REPORT_TEXT_TIMELINE_H
#define MPIPROF_REPORT_TEXT_TIMELINE_H

#include "report/analysis/analysis.h"
#include "report/render/page.h"

/* Says which stretch the report is of, if one was chosen. */
void text_stretch(struct page *page, const struct analysis *analysis);

/* Whether there are several phases, and either a slowdown or none that is nearly all of the run. */
bool text_names_phases(const struct analysis *analysis);

/* Names them if so, with the command that shows one. */
void text_phases(struct page *page, const struct analysis *analysis);

/* What those two take of the first screen. */
size_t text_timeline_lines(const struct analysis *analysis);

/* The states over time, a line for each. Nothing without a timeline. */
void text_strip(struct page *page, const struct analysis *analysis);

/* Among the notes of a stretch: what it lacks. */
void text_stretch_notes(struct page *page, const struct analysis *analysis);

#endif
