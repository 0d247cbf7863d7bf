/* Which files a new report may replace: only a report of mpiprof's, from an earlier run that is no
 * step of the same batch job, and no more complete than the new one. A job that was
 * taken for dead, or was reported in part, may also replace its own incomplete report. */
#ifndef MPIPROF_CORE_OUTPUT_REPLACING_H
#define MPIPROF_CORE_OUTPUT_REPLACING_H

#include "common/profile/records.h"
#include "common/profile/rows/job_rows.h"

#include <limits.h>

/* Where a report is to go. */
struct prefix {
    char path[PATH_MAX];
    /* Only reports that were written before this time may be replaced; 0 for none. */
    uint64_t replaces_before_unix_ns;
    char batch_job[sizeof((struct launch_record *)0)->batch_job]; /* "" outside one */
    int exit_status;
    char launch[24]; /* names the job; "" if nothing does */
};

/* The new report. Its profile keeps the four texts, which need no escapes in JSON, for later runs
 * to judge it by. */
struct new_report {
    char output_name[256];
    char batch_job[256];
    char failure[32];
    char launch[48];
    bool is_complete;
    bool has_trace;
    uint64_t replaces_before_unix_ns;
};

/* `end` is that of the profile's job row. */
void replacing_describe(struct new_report *report, const struct prefix *prefix, const char *end);

void replacing_note_missing_ranks(struct new_report *report);

/* The row then points into the report. */
void replacing_label(const struct new_report *report, bool is_numbered, struct job_row *job);

struct obstacle {
    const char *ending; /* of the file that must stay; NULL if there is none */
    const char *reason; /* follows its name in a sentence */
};

/* Looks at STEM.json, STEM.txt and any trace. A stem that is numbered is not the one that was asked
 * for. */
struct obstacle replacing_find_obstacle(const struct new_report *report, const char *stem,
                                        bool is_numbered);

/* Whether the job has ended, and left its report at the prefix or under a numbered name. */
bool replacing_has_final_report(const struct prefix *prefix)
    CORE_SYMBOL(replacing_has_final_report);

/* Whether a regular file starts as a saved profile does. */
bool replacing_is_profile(const char *path) CORE_SYMBOL(replacing_is_profile);

#endif
