/* The summary at the end of a saved profile, so that thousands can be listed without parsing and
 * analysing each. A checksum of the whole file follows it, and shows that it is still true. */
#ifndef MPIPROF_REPORT_SAVED_SUMMARY_H
#define MPIPROF_REPORT_SAVED_SUMMARY_H

#include "common/profile/profile.h"

struct summary_row {
    const char *command;
    const char *end; /* these four as in the job's row */
    const char *batch_job, *launch;
    int64_t started_unix_s;
    int64_t ranks, missing_ranks, hosts;
    wide_int wall_ns;
    /* These are unknown unless the profile has the whole job. */
    wide_int cores;
    wide_int core_ns;
    wide_int lost_ns; /* of that, not in useful work */
    /* Of the first finding, if there is one. */
    const char *kind, *title, *function, *file;
    int64_t line;
    wide_int gain_ns;
    const char *withheld; /* why findings were not looked for */
};

extern const struct schema summary_schema;

/* What comes before the summary's row, and between that and the checksum. */
#define SUMMARY_OPENING ",\n\"summary\": [\n  "
#define CHECKSUM_OPENING "],\n\"crc32\": "

/* Returns the file's format version. 0 unless the file has a summary and is byte for byte as it was
 * written, and then only saved_read() can tell what it holds. The texts go to the profile. */
int summary_read(int file, struct summary_row *summary, struct profile *texts);

#endif
