/* mpiprof report: shows a saved profile. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/rows_export.h"
#include "cli/stretch.h"
#include "cli/timeline_export.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "report/annotate/annotation.h"
#include "report/export/cost_tree.h"
#include "report/export/exports.h"
#include "report/html/html.h"
#include "report/text/contents.h"
#include "report/view.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct format {
    const char *name;
    const char *summary; /* for the help */
    /* False if the stream or memory failed, and errno says which. */
    bool (*write)(const struct analysis *analysis, struct text_options options, FILE *stream);
    /* Optional. The same, with source files. */
    bool (*write_annotated)(const struct annotation *annotation, struct text_options options,
                            FILE *stream);
    bool is_binary; /* so not for a terminal */
    bool has_tables;
    /* Optional. Why the profile cannot be put in this format, as a clause; or NULL if it can. */
    const char *(*obstacle)(const struct analysis *analysis);
    /* In place of all those, for a format that reads the profile in its own way. */
    int (*export_timeline)(struct output *output, const struct timeline_request *request);
};

static const struct format formats[] = {
    {"text", "a report to read, and the default", .write = text_report_write, .has_tables = true},
    {"json", "the same figures for scripts", .write = json_view_write, .has_tables = true},
    {"html", "one file for a browser, which works offline", .write = html_write,
     .write_annotated = html_write_annotated, .has_tables = true},
    {"csv", "every table, for spreadsheets", .write = csv_write, .has_tables = true},
    {"callgrind", "for KCachegrind and callgrind_annotate", .write = callgrind_write,
     .obstacle = cost_tree_obstacle},
    {"pprof", "for pprof", .write = pprof_write, .is_binary = true, .obstacle = cost_tree_obstacle},
    {"folded", "stacks for flame graphs", .write = folded_write, .obstacle = folded_obstacle},
    {"chrome", "Trace Event JSON for Perfetto, with counters, and the events of --trace",
     .export_timeline = export_chrome},
    {"otf2",
     "the events of --trace for Vampir and ViTE, as traces.otf2 in the folder that -o names",
     .export_timeline = export_otf2},
    {"rows", "the profile itself with no table packed, for scripts that read its rows",
     .export_timeline = export_rows},
};

static const struct format table_names = {"text", .write = text_contents_write, .has_tables = true};

/* Exits with a usage error if there is none of that name. */
static const struct format *format_of(const struct output *output)
{
    char names[256] = "";
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        if (output_has_format(output, formats[index].name))
            return &formats[index];
        text_append(names, sizeof names, "%s%s", index ? ", " : "", formats[index].name);
    }
    exit(usage_error("\"%s\" is not a format (valid formats: %s)", output->format, names));
}

static struct usage_option format_option(struct output *output)
{
    static char names[256], help[1024];
    names[0] = help[0] = '\0';
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        text_append(names, sizeof names, "%s%s", index ? "|" : "", formats[index].name);
        text_append(help, sizeof help, "%s%s: %s.", index ? "\n" : "", formats[index].name,
                    formats[index].summary);
    }
    return (struct usage_option){"format", names, help, .text = &output->format};
}

static int write_report(struct output *output, const struct format *format,
                        const struct input *input, const struct annotation *annotation)
{
    FILE *stream = output_open(output);
    if (!stream)
        return EXIT_FAILURE;
    output->options.saved_as = input->path;
    output->options.selected = input->selected;
    return output_close(output, stream,
                        annotation ? format->write_annotated(annotation, output->options, stream)
                                   : format->write(input->analysis, output->options, stream));
}

/* Before the output is opened, so that a wrong name empties no file. */
static int check_table_names(const struct input *input, const char *names)
{
    struct contents contents;
    char problem[CONTENTS_PROBLEM_BYTES];
    if (!contents_build(&contents, input->analysis)) {
        message_print("cannot show %s (%s).", input->path, strerror(errno));
        return EXIT_FAILURE;
    }
    bool are_known = contents_choose(&contents, names, problem);
    contents_release(&contents);
    if (!are_known)
        message_print("--table: %s. To see which tables there are, give --list-tables.", problem);
    return are_known ? EXIT_SUCCESS : EXIT_USAGE;
}

/* `sources` is NULL unless the report is to hold annotated source. */
static int show(struct output *output, const struct format *format, const struct input *input,
                char **sources)
{
    const char *obstacle = format->obstacle ? format->obstacle(input->analysis) : NULL;
    if (obstacle) {
        message_print("cannot show %s as %s: %s.", input->path, format->name, obstacle);
        return EXIT_FAILURE;
    }
    if (!sources)
        return write_report(output, format, input, NULL);
    struct annotation annotation;
    int status = annotated_sources_read(&annotation, input, sources, output->path);
    if (status == EXIT_SUCCESS) {
        status = write_report(output, format, input, &annotation);
    } else if (!*sources && annotation.file_count == 0 && !annotation.arena.out_of_memory) {
        /* A packaged program has no lines, and the rest of its page is as useful. */
        message_print("the report will hold no source code.");
        status = write_report(output, format, input, NULL);
    }
    annotation_release(&annotation);
    return status;
}

int command_report(int argc, char **argv)
{
    struct output output = {0};
    struct selection selection = WHOLE_JOB;
    struct stretch_options times = {0};
    struct usage_list tables = {0};
    bool annotates = false, lists_tables = false;
    const struct usage usage = {
        "Usage: mpiprof report PROFILE [--all] [--table NAME,...] [--list-tables]\n"
        "                      [--format FORMAT] [--rank N] [--thread N]\n"
        "                      [--from TIME] [--to TIME] [--annotate [SOURCE...]]\n"
        "                      [--own-code LIST] [--library-code LIST] [-o FILE]\n\n"
        "Shows PROFILE, which is the PREFIX.json that a job wrote, or just PREFIX. The text\n"
        "has the findings, and the main rows of the tables that matter in this job.",
        {
            {"all", NULL, "Show every table and row of the text or HTML report.",
             .flag = &output.options.all_rows},
            {"table", "NAME,...",
             "Show only these tables, with all their columns. A name such as mpi stands for "
             "mpi.sites, mpi.pairs and the like, summary for the first screen, and all for every "
             "table.",
             .list = &tables},
            {"list-tables", NULL, "List the names of this profile's tables.",
             .flag = &lists_tables},
            format_option(&output),
            {"rank", "N", "Show only rank N, beside the job's mean.", .number = &selection.rank},
            {"thread", "N",
             "Show only thread N: of one rank with --rank, or else summed over all ranks.",
             .number = &selection.thread},
            {"from", "TIME",
             "Show only what came after this time, counted from the end of MPI's init: seconds, or "
             "as in 250ms, 2m, 1h30m or 1:30:00.",
             .text = &times.from},
            {"to", "TIME", "Show only what came before this time.", .text = &times.to},
            {"annotate", NULL,
             "Put annotated source into the HTML report: the SOURCE files or folders, or else "
             "every file that has figures.",
             .flag = &annotates},
            OWN_CODE_OPTIONS,
            OUTPUT_OPTION(output),
        },
        "  mpiprof report run.json --table mpi.sites,threads\n"
        "  mpiprof report run.json --rank 3\n"
        "  mpiprof report run.json --from 90 --to 2m\n"
        "  mpiprof report run.json --format html --annotate -o run.html\n"
        "  mpiprof report run.json --format chrome -o run-events.json\n"
        "  mpiprof report run.json --format otf2 -o run-otf2\n"
        "  mpiprof report run.json --format json -o figures.json",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    const struct format *format = format_of(&output);
    if (annotates && !format->write_annotated)
        return usage_error("--annotate needs --format html; for text, there is `mpiprof annotate`");
    if ((tables.is_given || lists_tables) && !output_has_format(&output, "text"))
        return usage_error("--%s is for the text report, and not for --format %s",
                           lists_tables ? "list-tables" : "table", format->name);
    if (lists_tables)
        format = &table_names;
    else if (tables.is_given)
        output.options.tables = tables.text;
    if (operands.count == 0 || (operands.count > 1 && !annotates))
        return usage_error("give one profile, the .json file that a job wrote");
    if (format->is_binary && !output.path && isatty(STDOUT_FILENO))
        return usage_error("the %s format is binary; give -o FILE", format->name);
    if (format->export_timeline)
        return format->export_timeline(
            &output, &(struct timeline_request){operands.words[0], selection, times});
    struct span wanted = stretch_options_read(times);
    struct input input;
    int status = input_load(&input, operands.words[0], selection, output.path);
    if (status == EXIT_SUCCESS && !span_is_empty(wanted) &&
        !input_narrow(&input, selection, wanted))
        status = EXIT_FAILURE;
    if (status == EXIT_SUCCESS && format->has_tables && !input_read_trace(&input, selection))
        status = EXIT_FAILURE;
    if (status == EXIT_SUCCESS && output.options.tables)
        status = check_table_names(&input, output.options.tables);
    if (status == EXIT_SUCCESS)
        status = show(&output, format, &input, annotates ? operands.words + 1 : NULL);
    input_close(&input);
    return status;
}
