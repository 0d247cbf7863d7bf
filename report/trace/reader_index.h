/* Reads a rank's whole file once: checks it, and notes its blocks, communicators and paths. */
#ifndef MPIPROF_REPORT_TRACE_READER_INDEX_H
#define MPIPROF_REPORT_TRACE_READER_INDEX_H

#include "report/trace/reader_files.h"

/* Fills in trace->ranks[rank_index], whose `rank` is set, and its struct rank_file. */
bool trace_index_rank(struct trace *trace, size_t rank_index, const struct trace_header *header);

#endif
