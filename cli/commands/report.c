/* mpiprof report: shows a saved profile. */
#include "cli/commands.h"
#include "cli/formats.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/source_request.h"
#include "cli/usage.h"
#include "common/base/message.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

struct request {
    const char *output_path; /* NULL for standard output */
    const struct format *format;
    struct text_options options;
    struct selection selection;
    bool annotates;
    char **sources; /* ends in NULL */
};

static int print_help(void)
{
    puts("Usage: mpiprof report PROFILE [--format FORMAT] [--rank N] [--thread N] [--all]\n"
         "                      [--annotate [SOURCE...]] [-o FILE]\n\n"
         "Shows PROFILE, which is the PREFIX.json that a job wrote, or just PREFIX.\n\n"
         "Options:");
    format_print_option();
    usage_print_option("--rank N", "Show only rank N, beside the job's mean.");
    usage_print_option(
        "--thread N",
        "Show only thread N: of one rank with --rank, or else summed over all ranks.");
    usage_print_option("--all", "Cut no table of the text or HTML report.");
    usage_print_option("--annotate", "Put annotated source into the HTML report: the SOURCE files "
                                     "or folders, or else every file that has figures.");
    usage_print_option("-o, --output FILE", "Write to FILE, in place of standard output.");
    puts("\nExamples:\n"
         "  mpiprof report run.json --rank 3\n"
         "  mpiprof report run.json --format html --annotate -o run.html\n"
         "  mpiprof report run.json --format json -o figures.json");
    return usage_finish_printing();
}

static int write_report(struct request *request, const struct input *input,
                        const struct annotation *annotation)
{
    FILE *stream = output_open(request->output_path);
    if (!stream)
        return EXIT_FAILURE;
    if (request->format == format_default())
        output_check_text_name(request->output_path);
    request->options.for_terminal = isatty(fileno(stream));
    request->options.saved_as = input->path;
    request->options.selected = input->selected;
    const struct format *format = request->format;
    return output_close(stream, request->output_path,
                        annotation ? format->write_annotated(annotation, request->options, stream)
                                   : format->write(input->analysis, request->options, stream));
}

static int show(struct request *request, struct input *input)
{
    const struct format *format = request->format;
    if (!output_spares("report", request->output_path, input->path, "the profile"))
        return EXIT_USAGE;
    if (format->is_binary && !request->output_path && isatty(STDOUT_FILENO))
        return usage_error("report", "the %s format is binary; give -o FILE", format->name);
    if (!input_analyse(input, request->selection))
        return EXIT_FAILURE;
    const char *obstacle = format->obstacle ? format->obstacle(input->analysis) : NULL;
    if (obstacle) {
        message_print("cannot show %s as %s: %s.", input->path, format->name, obstacle);
        return EXIT_FAILURE;
    }
    if (!request->annotates)
        return write_report(request, input, NULL);
    struct annotation annotation;
    int status = source_request_annotate(&annotation, input, request->sources, "report",
                                         request->output_path);
    if (status == EXIT_SUCCESS)
        status = write_report(request, input, &annotation);
    annotation_release(&annotation);
    return status;
}

int command_report(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'}, {"rank", required_argument, NULL, 'r'},
        {"thread", required_argument, NULL, 't'}, {"all", no_argument, NULL, 'a'},
        {"annotate", no_argument, NULL, 's'},     {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct request request = {.format = format_default(), .selection = WHOLE_JOB};
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        bool understood = true;
        if (letter == 'a')
            request.options.all_rows = true;
        else if (letter == 's')
            request.annotates = true;
        else if (letter == 'o')
            request.output_path = optarg;
        else if (letter == 'f')
            request.format = format_find(optarg);
        else if (letter == 'r')
            understood = usage_read_number("report", "--rank", optarg, &request.selection.rank);
        else if (letter == 't')
            understood = usage_read_number("report", "--thread", optarg, &request.selection.thread);
        else
            return usage_bad_option("report", letter, argv);
        if (!understood || !request.format)
            return EXIT_USAGE;
    }
    if (request.annotates && !request.format->write_annotated)
        return usage_error("report", "--annotate needs --format html; for text, there is "
                                     "`mpiprof annotate`");
    if (optind == argc || (argc - optind > 1 && !request.annotates))
        return usage_error("report", "give one profile, the .json file that a job wrote");
    request.sources = argv + optind + 1;
    struct input input;
    int status = input_open(&input, argv[optind]) ? show(&request, &input) : EXIT_FAILURE;
    input_close(&input);
    return status;
}
