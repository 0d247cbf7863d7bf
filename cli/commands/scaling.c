/* mpiprof scaling: compares runs of one program on different numbers of ranks or threads. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/compare/output.h"

#include <stdlib.h>

static int study(struct output *output, bool is_weak, const struct input *inputs, size_t count,
                 struct arena *arena)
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
    FILE *stream = output_open(output);
    if (!stream)
        return EXIT_FAILURE;
    return output_close(output, stream,
                        output_has_format(output, "json")
                            ? scaling_write_json(&scaling, stream)
                            : scaling_write_text(&scaling, output->options, stream));
}

int command_scaling(int argc, char **argv)
{
    struct output output = {0};
    bool is_weak = false;
    const struct usage usage = {
        "Usage: mpiprof scaling PROFILE PROFILE... [--weak] [--all] [--format FORMAT] [-o FILE]\n\n"
        "Shows the speed-up and efficiency factors of 2 to 16 runs on different numbers of ranks\n"
        "or threads, and the functions and sites that stop scaling.",
        {
            {"weak", NULL,
             "The problem grows with the threads. Without this, every run is taken to solve the "
             "same problem.",
             .flag = &is_weak},
            {"all", NULL, "Show everything that stops scaling, and not just the largest.",
             .flag = &output.options.all_rows},
            TEXT_OR_JSON_OPTION(output),
            OUTPUT_OPTION(output),
        },
        "  mpiprof scaling np1.json np2.json np4.json\n"
        "  mpiprof scaling --weak grid-*.json",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    output_require_text_or_json(&output);
    if (operands.count < 2 || operands.count > MOST_SCALING_RUNS)
        return usage_error("give 2 to %d profiles; `mpiprof merge` joins the runs of one size",
                           MOST_SCALING_RUNS);
    struct input inputs[MOST_SCALING_RUNS];
    struct arena arena = {0};
    int status = inputs_load(inputs, operands, output.path);
    if (status != EXIT_SUCCESS)
        return status;
    status = study(&output, is_weak, inputs, operands.count, &arena);
    arena_release(&arena);
    inputs_close(inputs, operands.count);
    return status;
}
