/* The parts of the text report, and what they share. */
#ifndef MPIPROF_REPORT_TEXT_SECTIONS_H
#define MPIPROF_REPORT_TEXT_SECTIONS_H

#include "report/render/grid.h"
#include "report/text/report.h"

enum { TABLE_ROWS = 15, SHORT_TABLE_ROWS = 10 };

void text_first_screen(struct page *page, const struct analysis *analysis);

/* The findings that fit on the first screen, or a line that says there are none. Returns about how
 * many lines that took. The others come later, with the efficiency's parts. */
size_t text_first_findings(struct page *page, const struct analysis *analysis);
void text_other_findings(struct page *page, const struct analysis *analysis);

/* One line, if it is known. */
void text_efficiency(struct page *page, const struct analysis *analysis);

/* Of the efficiency model: "87.5%". */
struct phrase phrase_factor(double factor);

/* Says what was not measured. The first screen has room for only the first remarks. */
void text_first_remarks(struct page *page, const struct analysis *analysis);
void text_other_remarks(struct page *page, const struct analysis *analysis);

/* An empty line, a title, and a line for each of the hottest functions that takes 1% of the time.
 * Nothing if none does. */
void text_hot_summary(struct page *page, const struct analysis *analysis, size_t most_functions);

/* In place of the first screen, in a report on one rank or thread. */
void text_comparison(struct page *page, const struct analysis *analysis);

void text_sampling(struct page *page, const struct analysis *analysis);
void text_hotspots(struct page *page, const struct analysis *analysis);
void text_call_stacks(struct page *page, const struct analysis *analysis);
void text_mpi_callers(struct page *page, const struct analysis *analysis);
void text_named_regions(struct page *page, const struct analysis *analysis);
/* Says so if the profile covers only part of the run. */
void text_window(struct page *page, const struct analysis *analysis);
/* These write nothing for a job that finished. The first says that it did not, and is short. */
void text_incomplete(struct page *page, const struct analysis *analysis);
void text_hang(struct page *page, const struct analysis *analysis, size_t most_lines);

void text_mpi_calls(struct page *page, const struct analysis *analysis);
void text_mpi_traffic(struct page *page, const struct analysis *analysis);
void text_openmp_overheads(struct page *page, const struct analysis *analysis);
void text_openmp(struct page *page, const struct analysis *analysis);
void text_openmp_tasks(struct page *page, const struct analysis *analysis);
void text_counts(struct page *page, const struct analysis *analysis);
void text_counters(struct page *page, const struct analysis *analysis);
void text_memory(struct page *page, const struct analysis *analysis);
void text_ranks(struct page *page, const struct analysis *analysis);
void text_threads(struct page *page, const struct analysis *analysis);

/* The columns of a spread over ranks, and their cells. Returns the cell after them. */
// clang-format off
#define SPREAD_COLUMNS(starts_block)                                                               \
    {"Rank min", GRID_FIGURE, starts_block}, {"on", GRID_FIGURE, false},                           \
    {"Rank mean", GRID_FIGURE, false}, {"Rank max", GRID_FIGURE, false}, {"on", GRID_FIGURE, false}
// clang-format on
struct phrase *spread_cells(struct phrase *cell, const struct spread *spread,
                            struct phrase (*spell)(wide_int), bool estimated);

#endif
