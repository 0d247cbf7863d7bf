/* Puts a report's two files in place, each whole or not at all, under a name that is free. */
#ifndef MPIPROF_CORE_OUTPUT_PUBLISH_H
#define MPIPROF_CORE_OUTPUT_PUBLISH_H

#include "common/base/run_log.h"
#include "common/core/output/replacing.h"
#include "common/profile/writer.h"

/* What is to be written. */
struct contents {
    const struct profile_writer *writer;
    struct profile *profile;
    struct analysis *analysis; /* from the writer, which must release it */
};

struct publication {
    char stem[PATH_MAX];
    bool is_numbered;
    struct obstacle obstacle; /* at the prefix itself */
};

/* Writes STEM.json and STEM.txt. The stem is the prefix, or PREFIX.2, PREFIX.3 and so on if files
 * that may not be replaced are in the way. A file that is replaced hands down its permissions. On
 * failure, errno is the cause. */
bool publish_report(const struct prefix *prefix, const struct contents *contents,
                    struct publication *publication) CORE_SYMBOL(publish_report);

/* Writes only PREFIX-RANDOM.json, packed, which only its owner may read. It is safe in a folder
 * that everyone may write to: nobody can know the name beforehand, and no link is followed. */
bool publish_privately(const struct prefix *prefix, const struct contents *contents,
                       char stem[PATH_MAX]);

/* Notes the files at a stem as they are now. */
void publish_remember(const char *stem, struct written_report *report);
bool publish_is_untouched(const struct written_report *report);

/* Replaces the two files, if they are still untouched. */
bool publish_again(const struct written_report *report, const struct contents *contents);

/* Says where the report is, and why if that is not at the prefix. */
void publish_announce(const struct prefix *prefix, const struct publication *publication)
    CORE_SYMBOL(publish_announce);

/* Tests that publish_report() could create its files, and gives the stem it would use now. */
bool publish_check_writable(const struct prefix *prefix, char stem[PATH_MAX])
    CORE_SYMBOL(publish_check_writable);

#endif
