/* Sampled code and its figures, as the text report spells them. */
#ifndef MPIPROF_REPORT_TEXT_HOT_PHRASES_H
#define MPIPROF_REPORT_TEXT_HOT_PHRASES_H

#include "report/analysis/samples/samples.h"
#include "report/render/grid.h"

/* "halo.c", or the module if no file is known, or both if the function has a namesake. */
struct phrase phrase_code_home(const struct code_function *function);

/* For lists with no column for the home: "solve", or "helper (halo.c, app)" if it has a namesake.
 */
struct phrase phrase_code_distinct(const struct code_function *function);

/* "halo.c:88", or the module. */
struct phrase phrase_code_where(const struct code_line *line);

/* "halo.c:88", or the function. Empty for NULL. */
struct phrase phrase_code_caller(const struct code_line *line);

/* The event that was sampled, or nothing. */
struct phrase phrase_event(const struct sample_analysis *samples);

/* The columns of sampled figures, and their cells. Returns the cell after them. */
// clang-format off
#define SAMPLE_COLUMNS(time, share, event)                                                         \
    {time, GRID_FIGURE, false}, {share, GRID_FIGURE, false}, {"Samples", GRID_FIGURE, false},      \
    {event, GRID_FIGURE, false}
// clang-format on
struct phrase *sample_cells(struct phrase *cell, const struct sample_figures *figures,
                            wide_int whole_ns, const struct sample_analysis *samples);

#endif
