/* mpiprof scaling: compares runs of one program on different numbers of ranks or threads. */
#include "report/compare/scaling.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output_request.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/render/document.h"

#include <getopt.h>
#include <stdlib.h>

static int print_help(void)
{
    puts(
        "Usage: mpiprof scaling PROFILE PROFILE... [--weak] [--all] [--format FORMAT] [-o FILE]\n\n"
        "Shows the speed-up and efficiency factors of 2 to 16 runs on different numbers of ranks\n"
        "or threads, and the functions and sites that stop scaling.\n\n"
        "Options:");
    usage_print_option("--weak", "The problem grows with the threads. Without this, every run is "
                                 "taken to solve the same problem.");
    output_print_options("Show everything that stops scaling, and not just the largest.");
    puts("\nExamples:\n"
         "  mpiprof scaling np1.json np2.json np4.json\n"
         "  mpiprof scaling --weak grid-*.json");
    return usage_finish_printing();
}

static int study(struct output_request *output, bool is_weak, const struct input *inputs,
                 size_t count, struct arena *arena)
{
    struct run runs[MOST_SCALING_RUNS];
    for (size_t index = 0; index < count; index++) {
        runs[index] = run_of(inputs[index].analysis, inputs[index].path, arena);
        if (!run_is_whole(&runs[index])) {
            message_print("cannot use %s: its job did not finish, or it lacks some ranks, so it "
                          "has no speed-up. Leave it out.",
                          inputs[index].path);
            return EXIT_FAILURE;
        }
    }
    struct scaling scaling;
    scaling_analyse(&scaling, runs, count, is_weak, arena);
    if (arena->out_of_memory) {
        message_print("cannot compare the profiles: they do not fit in memory.");
        return EXIT_FAILURE;
    }
    FILE *stream = output_start(output);
    if (!stream)
        return EXIT_FAILURE;
    return output_close(
        stream, output->path,
        output->as_json ? json_document_write("mpiprof-scaling", scaling_value(&scaling), stream)
                        : scaling_write_text(&scaling, output->options, stream));
}

int command_scaling(int argc, char **argv)
{
    static const struct option options[] = {{"weak", no_argument, NULL, 'w'}, OUTPUT_OPTIONS};
    struct output_request output = {0};
    bool is_weak = false;
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        if (letter == 'w')
            is_weak = true;
        else if (!output_read_option(&output, "scaling", letter, argv))
            return EXIT_USAGE;
    }
    size_t count = (size_t)(argc - optind);
    if (count < 2 || count > MOST_SCALING_RUNS)
        return usage_error("scaling",
                           "give 2 to %d profiles; `mpiprof merge` joins the runs of one size",
                           MOST_SCALING_RUNS);
    struct input inputs[MOST_SCALING_RUNS];
    struct arena arena = {0};
    int status = inputs_load(inputs, argv + optind, count, "scaling", output.path);
    if (status != EXIT_SUCCESS)
        return status;
    status = study(&output, is_weak, inputs, count, &arena);
    arena_release(&arena);
    inputs_close(inputs, count);
    return status;
}
