/* The HTML report: one file that holds its figures as JSON, and the script that draws them. */
#ifndef MPIPROF_REPORT_HTML_HTML_H
#define MPIPROF_REPORT_HTML_HTML_H

#include "report/annotate/annotation.h"
#include "report/text/report.h"

/* Each returns false if the stream or memory failed, and errno says which. */
bool html_write(const struct analysis *analysis, struct text_options options, FILE *stream);
bool html_write_annotated(const struct annotation *annotation, struct text_options options,
                          FILE *stream);

#endif
