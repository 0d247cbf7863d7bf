/* mpiprof report: shows a saved profile. */
#include "report/text/report.h"
#include "cli/commands.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "report/json/view.h"
#include "report/saved/saved.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct format {
    const char *name;
    bool (*write)(const struct analysis *analysis, struct text_options options, FILE *stream);
};

struct request {
    const char *profile_path;
    const char *output_path; /* NULL for standard output */
    const struct format *format;
    bool all_rows;
    struct selection selection;
    char selected[64]; /* the same, as options */
};

static bool write_json(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    return json_view_write(analysis, stream);
}

static const struct format formats[] = {{"text", text_report_write}, {"json", write_json}};

static int print_help(void)
{
    puts("Usage: mpiprof report PROFILE [--format text|json] [--rank N] [--thread N] [--all]\n"
         "                      [-o FILE]\n\n"
         "Shows PROFILE, which is the PREFIX.json that a job wrote, or just PREFIX.\n\n"
         "Options:");
    usage_print_option("--format text|json", "A report to read (the default), or one for scripts.");
    usage_print_option("--rank N", "Show only rank N, beside the job's mean.");
    usage_print_option(
        "--thread N",
        "Show only thread N: of one rank with --rank, or else summed over all ranks.");
    usage_print_option("--all", "Cut no table of the text report.");
    usage_print_option("-o, --output FILE", "Write to FILE, in place of standard output.");
    return usage_finish_printing();
}

/* Complains if there is none of that name. */
static const struct format *find_format(const char *name)
{
    char names[256] = "";
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        if (strcasecmp(name, formats[index].name) == 0)
            return &formats[index];
        text_append(names, sizeof names, "%s%s", index ? ", " : "", formats[index].name);
    }
    usage_error("report", "\"%s\" is not a format (valid formats: %s)", name, names);
    return NULL;
}

/* Complains unless the text is a whole number from 0 up. */
static bool read_number(const char *option, const char *text, int64_t *number)
{
    char trimmed[64], *end;
    text_copy_trimmed(trimmed, sizeof trimmed, text, strlen(text));
    errno = 0;
    *number = strtoll(trimmed, &end, 10);
    if (end != trimmed && !*end && errno == 0 && *number >= 0)
        return true;
    usage_error("report", "%s takes one number, from 0 up, not \"%s\"", option, text);
    return false;
}

static const char *resolve_prefix(const char *given, char with_suffix[PATH_MAX])
{
    struct stat status;
    bool is_file = stat(given, &status) == 0 && !S_ISDIR(status.st_mode);
    with_suffix[0] = '\0';
    if (!is_file && text_append(with_suffix, PATH_MAX, "%s.json", given) &&
        access(with_suffix, F_OK) == 0)
        return with_suffix;
    return given;
}

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool load(const char *path, struct profile *profile)
{
    FILE *stream = fopen(path, "re");
    if (!stream) {
        message_print("cannot open %s (%s). Give the .json file that the job wrote.", path,
                      strerror(errno));
        return false;
    }
    char problem[SAVED_PROBLEM_BYTES];
    bool loaded = saved_read(stream, profile, problem);
    fclose(stream);
    if (!loaded)
        message_print("cannot use %s: %s.", path, problem);
    return loaded;
}

/* On failure, errno says why. */
static bool write_output(const struct request *request, const struct analysis *analysis)
{
    FILE *stream = request->output_path ? fopen(request->output_path, "we") : stdout;
    if (!stream)
        return false;
    struct text_options options = {.for_terminal = isatty(fileno(stream)),
                                   .all_rows = request->all_rows,
                                   .saved_as = request->profile_path,
                                   .selected = request->selected};
    bool written = request->format->write(analysis, options, stream);
    int cause = errno;
    if (fclose(stream) != 0)
        return false;
    errno = cause;
    return written;
}

/* On failure, errno says why. */
static bool write_selection(const struct request *request, const struct analysis *whole)
{
    struct profile part;
    profile_init(&part);
    selection_copy(&part, whole->profile, request->selection);
    struct analysis analysis = {0};
    errno = ENOMEM;
    bool written = !part.out_of_memory && analysis_build(&analysis, &part) &&
                   comparison_make(&analysis, whole, request->selection) &&
                   write_output(request, &analysis);
    analysis_release(&analysis);
    profile_release(&part);
    return written;
}

static bool show(const struct request *request, const struct profile *profile)
{
    char problem[256];
    bool selects = request->selected[0];
    if (selects && !selection_check(profile, request->selection, problem, sizeof problem)) {
        message_print("cannot show%s of %s: %s.", request->selected, request->profile_path,
                      problem);
        return false;
    }
    struct analysis analysis;
    bool shown = analysis_build(&analysis, profile) &&
                 (selects ? write_selection : write_output)(request, &analysis);
    if (!shown)
        message_print("cannot write the report to %s (%s).",
                      request->output_path ? request->output_path : "standard output",
                      strerror(errno));
    analysis_release(&analysis);
    return shown;
}

static void spell_selection(struct request *request)
{
    if (request->selection.rank != UNKNOWN)
        text_append(request->selected, sizeof request->selected, " --rank %" PRId64,
                    request->selection.rank);
    if (request->selection.thread != UNKNOWN)
        text_append(request->selected, sizeof request->selected, " --thread %" PRId64,
                    request->selection.thread);
}

static int carry_out(const struct request *request)
{
    if (request->output_path && are_one_file(request->profile_path, request->output_path))
        return usage_error("report",
                           "writing to %s would destroy the profile; give -o another file",
                           request->output_path);
    struct profile profile;
    profile_init(&profile);
    bool done = load(request->profile_path, &profile) && show(request, &profile);
    profile_release(&profile);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_report(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"rank", required_argument, NULL, 'r'},
        {"thread", required_argument, NULL, 't'},
        {"all", no_argument, NULL, 'a'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {.format = &formats[0], .selection = {UNKNOWN, UNKNOWN}};
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        bool understood = true;
        if (letter == 'a')
            request.all_rows = true;
        else if (letter == 'o')
            request.output_path = optarg;
        else if (letter == 'f')
            request.format = find_format(optarg);
        else if (letter == 'r')
            understood = read_number("--rank", optarg, &request.selection.rank);
        else if (letter == 't')
            understood = read_number("--thread", optarg, &request.selection.thread);
        else
            return usage_bad_option("report", letter, argv);
        if (!understood || !request.format)
            return EXIT_USAGE;
    }
    if (argc - optind != 1)
        return usage_error("report", "give one profile, the .json file that a job wrote");
    char with_suffix[PATH_MAX];
    request.profile_path = resolve_prefix(argv[optind], with_suffix);
    spell_selection(&request);
    return carry_out(&request);
}
