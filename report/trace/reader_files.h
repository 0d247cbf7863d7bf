/* What the reader knows of a trace's files: where each thread's blocks are. */
#ifndef MPIPROF_REPORT_TRACE_READER_FILES_H
#define MPIPROF_REPORT_TRACE_READER_FILES_H

#include "common/base/table.h"
#include "report/base/arena.h"
#include "report/trace/reader_types.h"

#include <limits.h>

struct block_place {
    uint32_t thread; /* numbered as in the profile */
    uint16_t content;
    uint16_t word_count;
    uint64_t sequence;
    uint64_t offset;
};

struct rank_file {
    struct trace_clock clock;
    struct block_place *blocks; /* by thread, content and sequence */
    size_t block_count;
    struct table paths; /* by the file's number */
};

enum { OPEN_FILES = 64 };

struct trace_files {
    const struct profile *profile;
    char folder[PATH_MAX];
    struct rank_file *ranks;
    struct table sites;         /* by number */
    struct table communicators; /* the index plus one, by number */
    struct {
        int descriptor;
        int64_t owner; /* the rank plus one, or 0 */
    } open[OPEN_FILES];
    struct arena arena;
};

/* Keeps the first problem. Returns false. */
bool trace_fail(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);
bool trace_fail_for_memory(struct trace *trace);
bool trace_fail_for_damage(struct trace *trace, int64_t rank);

/* False, with the problem set, unless all the bytes are there. */
bool trace_read_bytes(struct trace *trace, int64_t rank, uint64_t offset, void *bytes,
                      size_t count);

/* Reads and checks the header of a rank's file in files->folder. */
bool trace_read_header(struct trace *trace, int64_t rank, struct trace_header *header);

bool trace_lacks_file(struct trace *trace, int64_t rank);
void trace_close_files(struct trace *trace);

#endif
