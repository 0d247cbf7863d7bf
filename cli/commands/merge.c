/* mpiprof merge: writes the sum of several profiles. */
#include "report/compare/merge.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/usage.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/core/output/publish.h"
#include "common/profile/checks/invariants.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool output_is_not_input(const struct prefix *prefix, const struct input *input)
{
    char json[PATH_MAX] = "", text[PATH_MAX] = "";
    text_append(json, sizeof json, "%s.json", prefix->path);
    text_append(text, sizeof text, "%s.txt", prefix->path);
    return output_is_not(json, input->path, "one of the profiles") &&
           output_is_not(text, input->path, "one of the profiles");
}

static int add_input(struct merger *merger, struct input *input, const char *given,
                     const struct prefix *prefix)
{
    if (!input_open(input, given))
        return EXIT_FAILURE;
    if (!output_is_not_input(prefix, input))
        return EXIT_USAGE;
    const char *obstacle = merger_obstacle(merger, &input->profile);
    if (obstacle) {
        message_print("cannot add %s to the profiles before it: %s.", input->path, obstacle);
        return EXIT_FAILURE;
    }
    const char *earlier = merger_add(merger, &input->profile, given);
    if (earlier)
        message_print("%s and %s hold the same process, so any time that both cover counts twice.",
                      earlier, given);
    return EXIT_SUCCESS;
}

static bool write_sum(struct merger *merger, const struct prefix *prefix)
{
    progress_say("writing the report");
    char fault[256];
    struct publication publication;
    const char *problem = fault;
    const struct profile_writer *writer = NULL;
    if (!merger_finish(merger))
        problem = "memory ran out";
    else if (profile_check(&merger->sum, fault, sizeof fault))
        writer = plugin_load(PROFILE_WRITER_PLUGIN, PROFILE_WRITER_SYMBOL, &problem);
    if (!writer) {
        message_print("cannot merge the profiles: %s.", problem);
        return false;
    }
    struct contents contents = {writer, &merger->sum, writer->analyse(&merger->sum)};
    bool written = contents.analysis && publish_report(prefix, &contents, &publication);
    progress_clear();
    if (written)
        publish_announce(prefix, &publication);
    else
        message_print("cannot write %s.json and its report (%s).", prefix->path, strerror(errno));
    writer->release(contents.analysis);
    return written;
}

static int merge(char **profiles, size_t count, const struct prefix *prefix)
{
    struct merger merger;
    merger_init(&merger);
    int status = EXIT_SUCCESS;
    for (size_t index = 0; index < count && status == EXIT_SUCCESS; index++) {
        progress_show("profile", index, count);
        struct input input;
        status = add_input(&merger, &input, profiles[index], prefix);
        input_close(&input);
    }
    if (status == EXIT_SUCCESS && !write_sum(&merger, prefix))
        status = EXIT_FAILURE;
    progress_clear();
    merger_release(&merger);
    return status;
}

int command_merge(int argc, char **argv)
{
    const char *output = "";
    const struct usage usage = {
        "Usage: mpiprof merge PROFILE... -o PREFIX\n\n"
        "Writes one profile and report from several. Different ranks of one job, as from\n"
        "MPI_Pcontrol(3), are united, and different runs or processes are summed.",
        {
            {"output", "PREFIX", "Write PREFIX.txt and PREFIX.json.", .text = &output,
             .letter = 'o'},
        },
        "  mpiprof merge monday.json tuesday.json -o both\n"
        "  mpiprof merge task-*.json -o array",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    struct prefix prefix = {.replaces_before_unix_ns = UINT64_MAX};
    launcher_name_batch(prefix.batch_job, sizeof prefix.batch_job);
    text_copy(prefix.path, sizeof prefix.path, output);
    char *ending = strrchr(prefix.path, '.');
    if (ending && strcmp(ending, ".json") == 0)
        *ending = '\0';
    if (!text_base_name(prefix.path)[0])
        return usage_error("give -o PREFIX, the name of the files to write");
    if (operands.count == 0)
        return usage_error("give the profiles, the .json files that the jobs wrote");
    return merge(operands.words, operands.count, &prefix);
}
