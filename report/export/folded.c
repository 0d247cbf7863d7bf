/* Folded stacks, for flame graphs: "main;solve;flux 1200", in microseconds of real time. */
#include "report/base/digits.h"
#include "report/base/legible.h"
#include "report/export/exports.h"
#include "report/tables/code_cells.h"

#include <string.h>

enum { NS_PER_MICROSECOND = 1000 };

/* Readers would take the 2 of "step 2" for a count, and a leading # for a comment. */
static void write_name(FILE *stream, const char *name)
{
    const char *space = strrchr(name, ' ');
    bool ends_in_number = space && space[1 + strspn(space + 1, "0123456789.")] == '\0';
    legible_write(stream, name, ends_in_number ? "; " : (name[0] == '#' ? ";#" : ";"));
}

static void write_function(FILE *stream, const struct code_function *function)
{
    write_name(stream, function->name ? function->name : phrase_code(function).text);
    if (function->has_namesake)
        write_name(stream, phrase_format(" (%s)", phrase_code_home(function).text).text);
}

const char *folded_obstacle(const struct analysis *analysis)
{
    analysis = analysis_by_place(analysis);
    if (analysis->samples.real_time.count || (analysis->stretch.run && analysis->samples.measured))
        return NULL;
    return analysis->samples.measured
               ? "it has no samples, as what it covers used too little CPU time"
               : "the job was not sampled";
}

/* A stretch has the stacks only of useful work, and would otherwise seem to have had no waits. */
static void write_time_without_stacks(FILE *stream, const struct analysis *analysis)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        bool is_useful = state == THREAD_USEFUL;
        wide_int ns =
            is_useful ? analysis->samples.unsampled_ns : analysis->job.time.state_ns[state];
        if (ns >= NS_PER_MICROSECOND)
            fprintf(stream, "[no stacks in a stretch];%s %s\n",
                    is_useful ? "[useful work]" : state_names[state].leaf,
                    digits_of(ns / NS_PER_MICROSECOND).text);
    }
}

bool folded_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    struct arena arena = {0};
    analysis = analysis_by_place(analysis);
    struct call_tree tree = call_tree_build(analysis->samples.real_time, &arena);
    const struct call_node **stack = arena_array(&arena, tree.count, sizeof *stack);
    for (size_t index = 0; !arena.out_of_memory && index < tree.count; index++) {
        const struct call_node *node = stack[tree.nodes[index]->depth] = tree.nodes[index];
        wide_int microseconds = node->figures.self.time_ns / NS_PER_MICROSECOND;
        for (size_t depth = 0; microseconds > 0 && depth <= node->depth; depth++) {
            write_function(stream, stack[depth]->function);
            if (depth < node->depth)
                fputc(';', stream);
            else
                fprintf(stream, " %s\n", digits_of(microseconds).text);
        }
    }
    if (analysis->stretch.run)
        write_time_without_stacks(stream, analysis);
    return stream_finish(stream, &arena);
}
