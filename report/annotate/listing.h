/* One source file as text, with its figures in columns to the left. */
#ifndef MPIPROF_REPORT_ANNOTATE_LISTING_H
#define MPIPROF_REPORT_ANNOTATE_LISTING_H

#include "report/annotate/annotation.h"
#include "report/render/page.h"

void listing_write(struct page *page, const struct annotated_file *file,
                   const struct analysis *analysis);

#endif
