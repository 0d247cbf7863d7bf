/* Puts a report's two files in place, each whole or not at all, under a name that is free. */
#ifndef MPIPROF_CORE_OUTPUT_PUBLISH_H
#define MPIPROF_CORE_OUTPUT_PUBLISH_H

#include "common/base/run_log.h"
#include "common/core/output/replacing.h"
#include "common/profile/writer.h"

struct publication {
    char stem[PATH_MAX];
    bool is_numbered;
    struct obstacle obstacle; /* at the prefix itself */
};

/* Writes STEM.json and STEM.txt. The stem is the prefix, or PREFIX.2, PREFIX.3 and so on if files
 * that may not be replaced are in the way. A file that is replaced hands down its permissions. On
 * failure, errno is the cause. */
bool publish_report(const struct prefix *prefix, const struct profile_writer *writer,
                    struct profile *profile, struct publication *publication)
    CORE_SYMBOL(publish_report);

/* Notes the files at a stem as they are now. */
void publish_remember(const char *stem, struct written_report *report);
bool publish_is_untouched(const struct written_report *report);

/* Replaces the two files, if they are still untouched. */
bool publish_again(const struct written_report *report, const struct profile_writer *writer,
                   const struct profile *profile);

/* Says where the report is, and why if that is not at the prefix. */
void publish_announce(const struct prefix *prefix, const struct publication *publication)
    CORE_SYMBOL(publish_announce);

/* Tests that publish_report() could create its files, and gives the stem it would use now. */
bool publish_check_writable(const struct prefix *prefix, char stem[PATH_MAX])
    CORE_SYMBOL(publish_check_writable);

#endif
