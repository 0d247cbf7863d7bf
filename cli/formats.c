#include "cli/formats.h"

#include "common/base/text.h"
#include "report/export/cost_tree.h"
#include "report/export/exports.h"
#include "report/html/html.h"
#include "report/view.h"

#include <stdlib.h>

static const struct format formats[] = {
    {"text", "a report to read, and the default", .write = text_report_write},
    {"json", "the same figures for scripts", .write = json_view_write},
    {"html", "one file for a browser, which works offline", .write = html_write,
     .write_annotated = html_write_annotated},
    {"csv", "every table, for spreadsheets", .write = csv_write},
    {"callgrind", "for KCachegrind and callgrind_annotate", .write = callgrind_write,
     .obstacle = cost_tree_obstacle},
    {"pprof", "for pprof", .write = pprof_write, .is_binary = true, .obstacle = cost_tree_obstacle},
    {"folded", "stacks for flame graphs", .write = folded_write, .obstacle = folded_obstacle},
};

const struct format *format_of(const struct output *output)
{
    char names[256] = "";
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        if (output_has_format(output, formats[index].name))
            return &formats[index];
        text_append(names, sizeof names, "%s%s", index ? ", " : "", formats[index].name);
    }
    exit(usage_error("\"%s\" is not a format (valid formats: %s)", output->format, names));
}

struct usage_option format_option(struct output *output)
{
    static char names[256], help[1024];
    names[0] = help[0] = '\0';
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        text_append(names, sizeof names, "%s%s", index ? "|" : "", formats[index].name);
        text_append(help, sizeof help, "%s%s: %s.", index ? " " : "", formats[index].name,
                    formats[index].summary);
    }
    return (struct usage_option){"format", names, help, .text = &output->format};
}
