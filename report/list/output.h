/* A sorted listing in each format. False if the stream or memory failed, and errno says which. */
#ifndef MPIPROF_REPORT_LIST_OUTPUT_H
#define MPIPROF_REPORT_LIST_OUTPUT_H

#include "report/list/listing.h"
#include "report/render/page.h"

bool listing_write_text(const struct listing *listing, struct text_options options, FILE *stream);
bool listing_write_json(const struct listing *listing, FILE *stream);
bool listing_write_csv(const struct listing *listing, FILE *stream);

#endif
