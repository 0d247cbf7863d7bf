/* mpiprof annotate: shows source files with a profile's figures beside their lines. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/usage.h"
#include "report/annotate/rows.h"
#include "report/annotate/text.h"
#include "report/render/json.h"

#include <stdlib.h>

static int write_annotation(struct output *output, const struct annotation *annotation)
{
    FILE *stream = output_open(output);
    if (!stream)
        return EXIT_FAILURE;
    return output_close(output, stream,
                        output_has_format(output, "json")
                            ? json_document_write("mpiprof-annotation",
                                                  annotation_value(annotation),
                                                  &(struct report_tables){0}, stream)
                            : annotation_write_text(annotation, output->options, stream));
}

static int annotate(struct output *output, const struct input *input, char **sources)
{
    output->options.selected = input->selected;
    struct annotation annotation;
    int status = annotated_sources_read(&annotation, input, sources, output->path);
    if (status == EXIT_SUCCESS)
        status = write_annotation(output, &annotation);
    annotation_release(&annotation);
    return status;
}

int command_annotate(int argc, char **argv)
{
    struct output output = {0};
    struct selection selection = WHOLE_JOB;
    const struct usage usage = {
        "Usage: mpiprof annotate PROFILE [SOURCE...] [--rank N] [--thread N] [--all]\n"
        "                        [--own-code LIST] [--library-code LIST] [--format FORMAT] [-o "
        "FILE]\n\n"
        "Shows source files with time, MPI and OpenMP waits and execution counts beside each\n"
        "line. A SOURCE is a file, the end of its path, or a folder; it may have moved since the\n"
        "run. With none, shows the lines that have figures, of every file.",
        {
            {"rank", "N", "Show only rank N's figures.", .number = &selection.rank},
            {"thread", "N", "Show only thread N's figures.", .number = &selection.thread},
            {"all", NULL, "Show every line, also of files that were not named.",
             .flag = &output.options.all_rows},
            OWN_CODE_OPTIONS,
            TEXT_OR_JSON_OPTION(output),
            OUTPUT_OPTION(output),
        },
        "  mpiprof annotate run.json\n"
        "  mpiprof annotate run.json halo.c --rank 3",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    output_require_text_or_json(&output);
    if (operands.count == 0)
        return usage_error("give a profile, the .json file that a job wrote");
    struct input input;
    int status = input_load(&input, operands.words[0], selection, output.path);
    if (status == EXIT_SUCCESS)
        status = annotate(&output, &input, operands.words + 1);
    input_close(&input);
    return status;
}
