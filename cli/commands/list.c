/* mpiprof list: ranks the profiles in a folder by the core-hours that their jobs lost. */
#include "cli/commands.h"
#include "cli/list/folder.h"
#include "cli/output.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/list/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool write_listing(const struct output *output, const struct listing *listing, FILE *stream)
{
    if (output_has_format(output, "json"))
        return listing_write_json(listing, stream);
    if (output_has_format(output, "csv"))
        return listing_write_csv(listing, stream);
    return listing_write_text(listing, output->options, stream);
}

static int list(struct output *output, struct listing *listing)
{
    if (!folder_list(listing)) {
        message_print("cannot list %s (%s). Give a folder of profiles that you may read.",
                      listing->folder, strerror(errno));
        return EXIT_FAILURE;
    }
    if (!listing_sort(listing)) {
        message_print("cannot list %s: it does not fit in memory.", listing->folder);
        return EXIT_FAILURE;
    }
    for (size_t index = 0; index < listing->job_count; index++)
        if (!output_is_not(output->path, listing->jobs[index].file.path, "one of the profiles"))
            return EXIT_USAGE;
    FILE *stream = output_open(output);
    return stream ? output_close(output, stream, write_listing(output, listing, stream))
                  : EXIT_FAILURE;
}

int command_list(int argc, char **argv)
{
    struct output output = {0};
    const struct usage usage = {
        "Usage: mpiprof list [FOLDER] [--all] [--format FORMAT] [-o FILE]\n\n"
        "Ranks the jobs in FOLDER and the folders within it by the core-hours that they lost,\n"
        "with each one's first finding, and names the files that it cannot use. The default is\n"
        "MPIPROF_LOG_DIR, where a site that preloads the profiler has its jobs saved, if they\n"
        "ran for at least MPIPROF_LOG_AFTER seconds.",
        {
            {"all", NULL, "Cut no table of the text.", .flag = &output.options.all_rows},
            {"format", "text|csv|json",
             "text: to read, and the default. csv: for spreadsheets. json: for scripts.",
             .text = &output.format},
            OUTPUT_OPTION(output),
        },
        "  mpiprof list results\n"
        "  mpiprof list /shared/log/mpiprof --format csv -o jobs.csv",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    if (!output_has_format(&output, "text") && !output_has_format(&output, "csv") &&
        !output_has_format(&output, "json"))
        return usage_error("\"%s\" is not a format (valid formats: text, csv, json)",
                           output.format);
    settings_load_quietly(environ);
    const char *folder = operands.count ? operands.words[0] : setting_value(SETTING_LOG_DIR);
    if (operands.count > 1 || !folder[0])
        return usage_error("give one folder of profiles");
    struct listing listing;
    listing_init(&listing, folder);
    int status = list(&output, &listing);
    listing_release(&listing);
    return status;
}
