#include "common/core/output/amend.h"

#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/output/publish.h"
#include "common/profile/registry.h"

enum { LEAST_NS = NS_PER_S / 2, LEAST_PERCENT = 2 };

static wide_int time_between(uint64_t from_ns, uint64_t to_ns)
{
    return from_ns && to_ns ? (wide_int)excess_u64(to_ns, from_ns) : UNKNOWN;
}

static void add_ends(struct profile *profile, const struct command_end *command)
{
    struct rank_row *ranks = profile->sets[ROWS_RANKS].rows;
    for (struct rank_row *rank = ranks; rank < ranks + profile->sets[ROWS_RANKS].count; rank++) {
        struct rank_end end;
        /* The launcher may have run several jobs in turn. */
        if (!command->read_rank(rank->rank, &end) || end.pid != rank->pid)
            continue;
        rank->report_ns = time_between(end.merged_boot_ns, end.reported_boot_ns);
        rank->finalize_end_ns = time_between(end.reported_boot_ns, end.finalized_boot_ns);
        rank->after_finalize_ns = time_between(end.finalized_boot_ns, end.exited_boot_ns);
        uint64_t seen_ns =
            max_u64(end.reported_boot_ns, max_u64(end.finalized_boot_ns, end.exited_boot_ns));
        if (command->is_of_launcher)
            rank->launcher_end_ns = time_between(seen_ns, command->ended_boot_ns);
    }
}

static bool rewrite(const struct written_report *report, const struct command_end *command)
{
    const char *problem;
    const struct profile_writer *writer =
        plugin_load_isolated(PROFILE_WRITER_PLUGIN, PROFILE_WRITER_SYMBOL, &problem);
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s.json", report->stem);
    FILE *stream = writer && publish_is_untouched(report) ? fopen(path, "re") : NULL;
    if (!stream)
        return false;
    struct profile profile;
    profile_init(&profile);
    bool is_done = writer->load(stream, &profile);
    fclose(stream);
    if (is_done) {
        add_ends(&profile, command);
        struct contents contents = {writer, &profile, writer->analyse(&profile)};
        is_done = contents.analysis && publish_again(report, &contents);
        writer->release(contents.analysis);
    }
    profile_release(&profile);
    return is_done;
}

void amend_report(const struct written_report *report, const struct command_end *command)
{
    uint64_t later_ns = excess_u64(command->ended_boot_ns, report->written_boot_ns);
    uint64_t whole_ns = excess_u64(command->ended_boot_ns, command->started_boot_ns);
    if (!report->stem[0] || later_ns < max_u64(LEAST_NS, whole_ns / 100 * LEAST_PERCENT))
        return;
    bool is_done = rewrite(report, command);
    if (setting_is(SETTING_SUMMARY, "on"))
        message_print("the report is %s the %.2f s that %s took after it was written.",
                      is_done ? "updated with" : "left without", (double)later_ns / NS_PER_S,
                      command->is_of_launcher ? "the command" : "its first rank");
}
