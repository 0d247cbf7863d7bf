/* mpiprof annotate: shows source files with a profile's figures beside their lines. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output_request.h"
#include "cli/source_request.h"
#include "cli/usage.h"
#include "report/annotate/forms.h"
#include "report/render/document.h"

#include <getopt.h>
#include <stdlib.h>

struct request {
    struct output_request output;
    struct selection selection;
    char **sources; /* ends in NULL */
};

static int print_help(void)
{
    puts("Usage: mpiprof annotate PROFILE [SOURCE...] [--rank N] [--thread N] [--all]\n"
         "                        [--format FORMAT] [-o FILE]\n\n"
         "Shows source files with time, MPI and OpenMP waits and execution counts beside each\n"
         "line. A SOURCE is a file, the end of its path, or a folder; it may have moved since the\n"
         "run. With none, shows the lines that have figures, of every file.\n\n"
         "Options:");
    usage_print_option("--rank N", "Show only rank N's figures.");
    usage_print_option("--thread N", "Show only thread N's figures.");
    output_print_options("Show every line, also of files that were not named.");
    puts("\nExamples:\n"
         "  mpiprof annotate run.json\n"
         "  mpiprof annotate run.json halo.c --rank 3");
    return usage_finish_printing();
}

static int write_annotation(struct request *request, const struct annotation *annotation)
{
    const char *path = request->output.path;
    FILE *stream = output_start(&request->output);
    if (!stream)
        return EXIT_FAILURE;
    return output_close(
        stream, path,
        request->output.as_json
            ? json_document_write("mpiprof-annotation", annotation_value(annotation), stream)
            : annotation_write_text(annotation, request->output.options, stream));
}

static int annotate(struct request *request, struct input *input)
{
    if (!output_spares("annotate", request->output.path, input->path, "the profile"))
        return EXIT_USAGE;
    if (!input_analyse(input, request->selection))
        return EXIT_FAILURE;
    request->output.options.selected = input->selected;
    struct annotation annotation;
    int status = source_request_annotate(&annotation, input, request->sources, "annotate",
                                         request->output.path);
    if (status == EXIT_SUCCESS)
        status = write_annotation(request, &annotation);
    annotation_release(&annotation);
    return status;
}

int command_annotate(int argc, char **argv)
{
    static const struct option options[] = {
        {"rank", required_argument, NULL, 'r'},
        {"thread", required_argument, NULL, 't'},
        OUTPUT_OPTIONS,
    };
    struct request request = {.selection = WHOLE_JOB};
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        bool understood;
        if (letter == 'r')
            understood = usage_read_number("annotate", "--rank", optarg, &request.selection.rank);
        else if (letter == 't')
            understood =
                usage_read_number("annotate", "--thread", optarg, &request.selection.thread);
        else
            understood = output_read_option(&request.output, "annotate", letter, argv);
        if (!understood)
            return EXIT_USAGE;
    }
    if (optind == argc)
        return usage_error("annotate", "give a profile, the .json file that a job wrote");
    request.sources = argv + optind + 1;
    struct input input;
    int status = input_open(&input, argv[optind]) ? annotate(&request, &input) : EXIT_FAILURE;
    input_close(&input);
    return status;
}
