#include "cli/formats.h"

#include "cli/usage.h"
#include "common/base/text.h"
#include "report/export/exports.h"
#include "report/html/html.h"
#include "report/json/view.h"

#include <string.h>

static bool write_json(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    return json_view_write(analysis, stream);
}

static const struct format formats[] = {
    {"text", "a report to read, and the default", .write = text_report_write},
    {"json", "the same figures for scripts", .write = write_json},
    {"html", "one file for a browser, which works offline", .write = html_write,
     .write_annotated = html_write_annotated},
    {"csv", "the main tables, for spreadsheets", .write = csv_write},
    {"callgrind", "for KCachegrind and callgrind_annotate", .write = callgrind_write,
     .obstacle = cost_tree_obstacle},
    {"pprof", "for pprof", .write = pprof_write, .is_binary = true, .obstacle = cost_tree_obstacle},
    {"folded", "stacks for flame graphs", .write = folded_write, .obstacle = folded_obstacle},
};

const struct format *format_default(void)
{
    return &formats[0];
}

const struct format *format_find(const char *name)
{
    char trimmed[64], names[256] = "";
    text_copy_trimmed(trimmed, sizeof trimmed, name, strlen(name));
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        if (strcasecmp(trimmed, formats[index].name) == 0)
            return &formats[index];
        text_append(names, sizeof names, "%s%s", index ? ", " : "", formats[index].name);
    }
    usage_error("report", "\"%s\" is not a format (valid formats: %s)", name, names);
    return NULL;
}

void format_print_option(void)
{
    char spelling[256] = "--format ", help[1024] = "";
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        text_append(spelling, sizeof spelling, "%s%s", index ? "|" : "", formats[index].name);
        text_append(help, sizeof help, "%s%s: %s.", index ? " " : "", formats[index].name,
                    formats[index].summary);
    }
    usage_print_option(spelling, help);
}
