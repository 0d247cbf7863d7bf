#include "common/core/output/deliver.h"

#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/run_log.h"
#include "common/base/settings.h"
#include "common/base/standard_error.h"
#include "common/core/output/publish.h"
#include "common/profile/checks/invariants.h"
#include "common/profile/folding/fold.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct written_report latest;

const struct written_report *deliver_latest(void)
{
    return &latest;
}

/* Its commands name the saved profile, whose stem is NULL if there is none. */
static void print_summary(const struct contents *contents, const char *stem)
{
    char path[PATH_MAX + sizeof ".json"];
    snprintf(path, sizeof path, "%s.json", stem ? stem : "");
    char *summary = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&summary, &length);
    if (!stream)
        return;
    fputc('\n', stream);
    bool written = contents->writer->write_summary(contents->analysis, stem ? path : NULL,
                                                   isatty(standard_error_descriptor()), stream);
    if (fclose(stream) == 0 && written)
        message_write(summary, length);
    free(summary);
}

static bool write_files(const struct contents *contents, const struct destination *destination)
{
    struct prefix asked, fallback;
    struct publication publication;
    destination_prefix(destination, 0, &asked);
    bool written = publish_report(&asked, contents, &publication);
    const char *cause = written ? NULL : strerror(errno);
    for (int choice = 1; choice < PREFIX_CHOICES && !written; choice++) {
        destination_prefix(destination, choice, &fallback);
        written = publish_report(&fallback, contents, &publication);
    }

    if (written && !destination->dump)
        publish_remember(publication.stem, &latest);
    if (setting_is(SETTING_SUMMARY, "on") && !destination->dump)
        print_summary(contents, written ? publication.stem : NULL);
    if (!written)
        message_print("cannot write %.700s.txt (%s), nor in the working or temporary folder; there "
                      "is no report. Set MPIPROF_OUTPUT to a writable path.",
                      asked.path, cause);
    else if (cause && !destination->warned)
        message_print("cannot write %.700s.txt (%s); the report is in %.700s.txt. Set "
                      "MPIPROF_OUTPUT to a writable path.",
                      asked.path, cause, publication.stem);
    else if (cause || publication.is_numbered || setting_is(SETTING_SUMMARY, "on"))
        publish_announce(cause ? &fallback : &asked, &publication);
    return written;
}

static bool write_to_log(const struct contents *contents, const struct destination *destination)
{
    struct prefix prefix;
    char stem[PATH_MAX];
    destination_prefix(destination, 0, &prefix);
    bool written = publish_privately(&prefix, contents, stem);
    const char *cause = strerror(errno);
    if (!message_is_silenced() && setting_is(SETTING_SUMMARY, "on") && !destination->dump)
        print_summary(contents, written ? stem : NULL);
    if (written)
        message_print("the profile is in %s.json", stem);
    else
        message_print("cannot write %.700s.json (%s); there is no profile. Set MPIPROF_OUTPUT to a "
                      "writable path.",
                      stem, cause);
    return written;
}

static bool is_too_short_for_log(const struct profile *profile)
{
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (rank->rank != OTHER_RANKS && rank->wall_ns >= (wide_int)setting_ns(SETTING_LOG_AFTER))
            return false;
    return settings_are_for_log();
}

static bool check_and_write(struct profile *profile, const struct destination *destination)
{
    profile_cap_names(profile);
    char fault[256];
    const char *problem = NULL;
    const struct profile_writer *writer = NULL;
    if (profile->out_of_memory)
        problem = "memory ran out";
    else if (!profile_check(profile, fault, sizeof fault))
        problem = fault;
    else
        writer = plugin_load_isolated(PROFILE_WRITER_PLUGIN, PROFILE_WRITER_SYMBOL, &problem);
    if (!writer) {
        message_print("no report is written: %s.", problem);
        return false;
    }
    writer->locate(profile);
    profile_normalize(profile);
    struct contents contents = {writer, profile, writer->analyse(profile)};
    if (!contents.analysis) {
        message_print("no report is written: memory ran out.");
        return false;
    }
    bool written =
        (destination_is_log(destination) ? write_to_log : write_files)(&contents, destination);
    writer->release(contents.analysis);
    return written;
}

bool deliver_report(struct profile *profile, const struct destination *destination)
{
    bool written = is_too_short_for_log(profile) || check_and_write(profile, destination);
    if (!destination->dump && !destination->is_early)
        run_log_note(RUN_ANSWERED);
    return written;
}
