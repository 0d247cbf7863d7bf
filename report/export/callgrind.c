/* The callgrind format, for callgrind_annotate and KCachegrind. */
#include "config.h"
#include "report/base/legible.h"
#include "report/export/cost_tree.h"
#include "report/export/exports.h"

#include <inttypes.h>

struct writer {
    FILE *stream;
    const struct cost_tree *tree;
    struct catalogue names;
};

/* A name is spelled once, and then given by its number. Files and functions are numbered apart. */
struct name {
    const char *text;
    int64_t is_file;
    size_t number;
};

/* Readers take a called function's total from its callers alone, so every root needs one. */
static const struct cost_function everything = {.name = "[all]"};
static const struct cost_line top = {.function = &everything};

static void write_name(struct writer *writer, const char *field, const char *text, bool is_file)
{
    size_t next = writer->names.count + 1;
    const struct name *name = catalogue_item(&writer->names, &(struct name){text, is_file, next});
    if (!name)
        return;
    fprintf(writer->stream, "%s=(%zu)", field, name->number);
    if (name->number == next) {
        fputc(' ', writer->stream);
        legible_write(writer->stream, text && *text ? text : "???", "");
    }
    fputc('\n', writer->stream);
}

static void write_function(struct writer *writer, const char *file_field, const char *name_field,
                           const struct cost_function *function)
{
    write_name(writer, file_field, function->file, true);
    write_name(writer, name_field, function->name, false);
}

static void write_costs(const struct writer *writer, const wide_int *costs)
{
    for (size_t index = 0; index < writer->tree->metric_count; index++)
        fprintf(writer->stream, " %" PRId64, (int64_t)costs[writer->tree->metrics[index].metric]);
    fputc('\n', writer->stream);
}

static bool is_recursive(const struct cost_node *node)
{
    for (const struct cost_node *above = node->caller; above; above = above->caller)
        if (above->line->function == node->line->function)
            return true;
    return false;
}

static bool has_total(const struct cost_node *node)
{
    bool any = false;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        any |= node->total[metric] > 0;
    return any;
}

/* Samples count no calls, but with calls=0 readers would add the cost to the caller's own. A
 * recursive call gets no cost, as the outer call already has it. */
static void write_call(struct writer *writer, const struct cost_node *node)
{
    static const wide_int nothing[METRIC_COUNT];
    const struct cost_line *from = node->caller ? node->caller->line : &top;
    write_function(writer, "fl", "fn", from->function);
    write_function(writer, "cfi", "cfn", node->line->function);
    fprintf(writer->stream, "calls=1 %" PRId64 "\n%" PRId64, node->line->line, from->line);
    write_costs(writer, is_recursive(node) ? nothing : node->total);
}

static void write_header(const struct writer *writer, const struct analysis *analysis)
{
    const struct cost_tree *tree = writer->tree;
    fputs("# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\ncmd: ", writer->stream);
    legible_write(writer->stream, analysis->job.command ? analysis->job.command : "???", "");
    if (analysis->stretch.run)
        fprintf(writer->stream, "\ndesc: Stretch: %s", cost_tree_stretch(analysis).text);
    fputs("\npositions: line\nevents:", writer->stream);
    for (size_t index = 0; index < tree->metric_count; index++) {
        fprintf(writer->stream, " %s", tree->metrics[index].name);
        if (tree->metrics[index].unit)
            fprintf(writer->stream, "_%s", tree->metrics[index].unit->symbol);
    }
    fputs("\nsummary:", writer->stream);
    write_costs(writer, tree->sums);
    fputc('\n', writer->stream);
}

bool callgrind_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    struct cost_tree tree;
    cost_tree_build(&tree, analysis);
    struct writer writer = {stream, &tree, CATALOGUE_OF(struct name, number, &tree.arena)};
    write_header(&writer, analysis);
    for (size_t index = 0; index < tree.nodes.count; index++) {
        const struct cost_node *node = tree.nodes.items[index];
        if (has_total(node))
            write_call(&writer, node);
        if (node->has_self) {
            write_function(&writer, "fl", "fn", node->line->function);
            fprintf(stream, "%" PRId64, node->line->line);
            write_costs(&writer, node->self);
        }
    }
    catalogue_close(&writer.names, NULL);
    return stream_finish(stream, &tree.arena);
}
