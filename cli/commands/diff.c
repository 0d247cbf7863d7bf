/* mpiprof diff: shows what changed between two profiles, and guards against a slower one. */
#include "report/compare/diff.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output_request.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/base/phrases.h"
#include "report/render/document.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As for diff(1), so that a script can tell a slower job from a comparison that failed. */
enum { EXIT_SLOWER = 1, EXIT_TROUBLE = 2 };

struct request {
    struct output_request output;
    bool has_limit;
    double limit_percent;
};

static int print_help(void)
{
    puts("Usage: mpiprof diff A B [--fail-above PERCENT] [--all] [--format FORMAT] [-o FILE]\n\n"
         "Shows what changed from profile A to profile B, largest first. Sites are matched also\n"
         "if a rebuild moved their lines. The status is 2 if the two cannot be compared.\n\n"
         "Options:");
    usage_print_option("--fail-above PERCENT",
                       "Exit with status 1 if B's wall time is more than PERCENT above A's.");
    output_print_options("Show every change, and not just the largest.");
    puts("\nExamples:\n"
         "  mpiprof diff before.json after.json\n"
         "  mpiprof diff baseline.json run.json --fail-above 5");
    return usage_finish_printing();
}

static bool read_limit(struct request *request, const char *text)
{
    char *end;
    request->has_limit = true;
    request->limit_percent = strtod(text, &end);
    bool has_number = end != text;
    end += strspn(end, " \t");
    end += *end == '%';
    if (has_number && !end[strspn(end, " \t\r\n")] && isfinite(request->limit_percent) &&
        request->limit_percent >= 0)
        return true;
    usage_error("diff", "--fail-above takes a percentage from 0 up, such as 5 or 2.5, not \"%s\"",
                text);
    return false;
}

/* A job that died early must not pass for a fast one. */
static int judge(const struct diff *diff, double limit_percent)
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

static int compare(struct request *request, const struct input *inputs, struct arena *arena)
{
    struct run before = run_of(inputs[0].analysis, inputs[0].path, arena);
    struct diff diff = diff_of(before, run_of(inputs[1].analysis, inputs[1].path, arena), arena);
    if (arena->out_of_memory) {
        message_print("cannot compare the profiles: they do not fit in memory.");
        return EXIT_TROUBLE;
    }
    struct output_request *output = &request->output;
    FILE *stream = output_start(output);
    if (!stream || output_close(stream, output->path,
                                output->as_json
                                    ? json_document_write("mpiprof-diff", diff_value(&diff), stream)
                                    : diff_write_text(&diff, output->options, stream)) != 0)
        return EXIT_TROUBLE;
    return request->has_limit ? judge(&diff, request->limit_percent) : EXIT_SUCCESS;
}

int command_diff(int argc, char **argv)
{
    static const struct option options[] = {{"fail-above", required_argument, NULL, 'l'},
                                            OUTPUT_OPTIONS};
    struct request request = {.has_limit = false};
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        if (letter == 'l' ? !read_limit(&request, optarg)
                          : !output_read_option(&request.output, "diff", letter, argv))
            return EXIT_USAGE;
    }
    if (argc - optind != 2)
        return usage_error("diff", "give two profiles, the .json files that the jobs wrote");
    struct input inputs[2];
    struct arena arena = {0};
    int status = inputs_load(inputs, argv + optind, 2, "diff", request.output.path);
    if (status != EXIT_SUCCESS)
        return EXIT_TROUBLE;
    status = compare(&request, inputs, &arena);
    arena_release(&arena);
    inputs_close(inputs, 2);
    return status;
}
