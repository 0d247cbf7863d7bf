/* mpiprof diff: shows what changed between two profiles, and guards against a slower one. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/base/phrases.h"
#include "report/compare/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As for diff(1), so that a script can tell a slower job from a comparison that failed. */
enum { EXIT_SLOWER = 1, EXIT_TROUBLE = 2 };

enum { NO_LIMIT = -1 };

static double read_limit(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    bool has_number = end != text;
    end += strspn(end, " \t");
    end += *end == '%';
    if (!has_number || end[strspn(end, " \t\r\n")] || !isfinite(percent) || percent < 0)
        exit(usage_error("--fail-above takes a percentage from 0 up, such as 5 or 2.5, not \"%s\"",
                         text));
    return percent;
}

/* A job that died early must not pass for a fast one. */
static int apply_limit(const struct diff *diff, double limit_percent)
{
    const struct run *a = &diff->before, *b = &diff->after;
    if (!run_is_whole(a) || !run_is_whole(b)) {
        message_print("cannot apply --fail-above: %s is of a job that did not finish, or lacks "
                      "some ranks.",
                      run_is_whole(a) ? b->name : a->name);
        return EXIT_TROUBLE;
    }
    double rise_ns = (double)(b->wall_ns - a->wall_ns);
    if (100 * rise_ns <= limit_percent * (double)a->wall_ns)
        return EXIT_SUCCESS;
    message_print("the wall time rose by %.1f%%, from %s to %s, which is above the limit of %g%%.",
                  100 * rise_ns / (double)a->wall_ns, phrase_time(a->wall_ns).text,
                  phrase_time(b->wall_ns).text, limit_percent);
    return EXIT_SLOWER;
}

static int compare(struct output *output, double limit_percent, const struct input *inputs,
                   struct arena *arena)
{
    struct run before = run_of(inputs[0].analysis, inputs[0].path, arena);
    struct diff diff = diff_of(before, run_of(inputs[1].analysis, inputs[1].path, arena), arena);
    if (arena->out_of_memory) {
        message_print("cannot compare the profiles: they do not fit in memory.");
        return EXIT_TROUBLE;
    }
    FILE *stream = output_open(output);
    if (!stream || output_close(output, stream,
                                output_has_format(output, "json")
                                    ? diff_write_json(&diff, stream)
                                    : diff_write_text(&diff, output->options, stream)) != 0)
        return EXIT_TROUBLE;
    return limit_percent == NO_LIMIT ? EXIT_SUCCESS : apply_limit(&diff, limit_percent);
}

int command_diff(int argc, char **argv)
{
    struct output output = {0};
    const char *limit = NULL;
    const struct usage usage = {
        "Usage: mpiprof diff A B [--fail-above PERCENT] [--all] [--format FORMAT] [-o FILE]\n\n"
        "Shows what changed from profile A to profile B, and why. Sites are matched also\n"
        "if a rebuild moved their lines. The status is 2 if the two cannot be compared.",
        {
            {"fail-above", "PERCENT",
             "Exit with status 1 if B's wall time is more than PERCENT above A's.", .text = &limit},
            {"all", NULL, "Show every change, and not just the largest.",
             .flag = &output.options.all_rows},
            TEXT_OR_JSON_OPTION(output),
            OUTPUT_OPTION(output),
        },
        "  mpiprof diff before.json after.json\n"
        "  mpiprof diff baseline.json run.json --fail-above 5",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    output_require_text_or_json(&output);
    double limit_percent = limit ? read_limit(limit) : NO_LIMIT;
    if (operands.count != 2)
        return usage_error("give two profiles, the .json files that the jobs wrote");
    struct input inputs[2];
    struct arena arena = {0};
    if (inputs_load(inputs, operands, output.path) != EXIT_SUCCESS)
        return EXIT_TROUBLE;
    int status = compare(&output, limit_percent, inputs, &arena);
    arena_release(&arena);
    inputs_close(inputs, 2);
    return status;
}
