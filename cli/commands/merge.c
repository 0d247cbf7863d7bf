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
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static int print_help(void)
{
    puts("Usage: mpiprof merge PROFILE... -o PREFIX\n\n"
         "Writes one profile and report from several. Different ranks of one job, as from\n"
         "MPI_Pcontrol(3), are united, and different runs or processes are summed.\n\n"
         "Options:");
    usage_print_option("-o, --output PREFIX", "Write PREFIX.txt and PREFIX.json.");
    puts("\nExamples:\n"
         "  mpiprof merge monday.json tuesday.json -o both\n"
         "  mpiprof merge task-*.json -o array");
    return usage_finish_printing();
}

static bool spares_input(const struct prefix *prefix, const struct input *input)
{
    char json[PATH_MAX] = "", text[PATH_MAX] = "";
    text_append(json, sizeof json, "%s.json", prefix->path);
    text_append(text, sizeof text, "%s.txt", prefix->path);
    return output_spares("merge", json, input->path, "one of the profiles") &&
           output_spares("merge", text, input->path, "one of the profiles");
}

static int add_input(struct merger *merger, struct input *input, const char *given,
                     const struct prefix *prefix)
{
    if (!input_open(input, given))
        return EXIT_FAILURE;
    if (!spares_input(prefix, input))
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
    bool written = publish_report(prefix, writer, &merger->sum, &publication);
    progress_clear();
    if (written)
        publish_announce(prefix, &publication);
    else
        message_print("cannot write %s.json and its report (%s).", prefix->path, strerror(errno));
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
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct prefix prefix = {.replaces_before_unix_ns = UINT64_MAX};
    launcher_name_batch(prefix.batch_job, sizeof prefix.batch_job);
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        if (letter != 'o')
            return usage_bad_option("merge", letter, argv);
        text_copy(prefix.path, sizeof prefix.path, optarg);
    }
    char *ending = strrchr(prefix.path, '.');
    if (ending && strcmp(ending, ".json") == 0)
        *ending = '\0';
    if (!text_base_name(prefix.path)[0])
        return usage_error("merge", "give -o PREFIX, the name of the files to write");
    if (optind == argc)
        return usage_error("merge", "give the profiles, the .json files that the jobs wrote");
    return merge(argv + optind, (size_t)(argc - optind), &prefix);
}
