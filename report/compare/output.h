/* The results of `diff` and `scaling`, as text and as JSON. Each function returns false if the
 * stream or memory failed, and errno says which. */
#ifndef MPIPROF_REPORT_COMPARE_OUTPUT_H
#define MPIPROF_REPORT_COMPARE_OUTPUT_H

#include "report/compare/diff.h"
#include "report/compare/scaling.h"
#include "report/render/page.h"

bool diff_write_text(const struct diff *diff, struct text_options options, FILE *stream);
bool diff_write_json(const struct diff *diff, FILE *stream);

bool scaling_write_text(const struct scaling *scaling, struct text_options options, FILE *stream);
bool scaling_write_json(const struct scaling *scaling, FILE *stream);

#endif
