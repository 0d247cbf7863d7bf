#include "report/findings/late_code.h"

#include "report/findings/activity.h"

/* How far a cause is followed out of a function that the others run too. */
enum { MOST_CALLERS = 4 };

/* Less may be chance: ten samples at the usual rate. */
#define LEAST_NOTABLE_NS 40e6

struct excess {
    const struct code_function *function;
    const struct code_line *line; /* NULL for the whole function */
    double ns;
    double others_ns; /* which was taken off ns */
};

struct search {
    const struct diagnosis *diagnosis;
    sample_weight *weight;
    const void *context;
    const struct code_function
        *callees[MOST_CALLERS]; /* that a sample must be in, innermost first */
    size_t depth;
};

static bool is_main(const struct call_path *path)
{
    const char *name = path->line->function->name;
    return name && (strcmp(name, "main") == 0 || strcmp(name, "MAIN__") == 0);
}

/* Accessors and wrappers say little, so inlined code is put with the function that it became part
 * of. A small program may be all inlined into main(), which says even less. */
static const struct call_path *compiled_frame(const struct call_path *path)
{
    const struct call_path *outer = path;
    while (outer->inlined && outer->caller)
        outer = outer->caller;
    return is_main(outer) ? path : outer;
}

static const struct call_path *program_frame(const struct call_path *path)
{
    const struct code_line *caller = code_library_caller(path);
    bool in_wrapper = false;
    for (; caller && path->line != caller; path = path->caller)
        in_wrapper = true;
    if (in_wrapper && path->inlined && path->caller && !is_main(path->caller))
        path = path->caller;
    return compiled_frame(path);
}

/* NULL if the sample is outside the search, or its stack ends too soon. */
static const struct code_line *line_of(const struct search *search, const struct sample *sample)
{
    const struct call_path *path = program_frame(sample->path);
    for (size_t depth = 0; depth < search->depth; depth++) {
        if (path->line->function != search->callees[depth] || !path->caller)
            return NULL;
        path = compiled_frame(path->caller);
    }
    return path->line;
}

static void add_excess(struct catalogue *excesses, const struct code_function *function,
                       const struct code_line *line, double ns)
{
    struct excess *sum = catalogue_item(excesses, &(struct excess){function, line, 0, 0});
    if (!sum)
        return;
    sum->ns += ns;
    sum->others_ns -= fmin(ns, 0);
}

/* Of the functions, or of one function's lines. Zeros if none has any. */
static struct excess largest(const struct catalogue *excesses, const struct code_function *function)
{
    struct excess best = {0};
    for (size_t index = 0; index < excesses->count; index++) {
        const struct excess *excess = excesses->items[index];
        bool competes = function ? excess->line && excess->function == function : !excess->line;
        if (competes && excess->ns > best.ns)
            best = *excess;
    }
    return best;
}

static struct late_code search_once(const struct search *search)
{
    const struct samples *samples = &search->diagnosis->analysis->samples.samples;
    struct catalogue excesses = CATALOGUE_OF(struct excess, ns, search->diagnosis->arena);
    struct late_code code = {0};
    for (const struct sample *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        double ns = search->weight(sample->row, search->context) * (double)sample->row->time_ns;
        const struct code_line *line =
            sample->state == SAMPLE_USEFUL && ns != 0 ? line_of(search, sample) : NULL;
        if (!line)
            continue;
        add_excess(&excesses, line->function, NULL, ns);
        add_excess(&excesses, line->function, line, ns);
        code.sampled_ns += ns;
    }
    catalogue_close(&excesses, NULL);
    struct excess function = largest(&excesses, NULL);
    /* Equal work is sampled unequally, by a little. */
    if (function.function && function.ns >= function.others_ns / 20) {
        code.line = largest(&excesses, function.function).line;
        code.function_ns = function.ns;
        code.others_ns = function.others_ns;
    }
    return code;
}

struct late_code late_code_find(const struct diagnosis *diagnosis, sample_weight *weight,
                                const void *context)
{
    struct search search = {diagnosis, weight, context, {0}, 0};
    struct late_code first = search_once(&search), code = first;
    while (code.line && first.others_ns > first.function_ns / 20 && search.depth < MOST_CALLERS) {
        search.callees[search.depth++] = code.line->function;
        code = search_once(&search);
        if (code.line && code.function_ns >= 0.8 * first.function_ns &&
            code.others_ns < first.others_ns / 4) {
            first.line = code.line;
            break;
        }
    }
    return first;
}

void say_why_unsampled(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct sample_analysis *samples = &diagnosis->analysis->samples;
    finding->cause_activity = activity_on_cpu(diagnosis);
    if (!samples->measured)
        SAY(finding, "; without samples, its code is unknown.");
    else if (samples->has_gaps)
        SAY(finding, "; its code is unknown, as the samples are incomplete.");
    else if (cause_is(finding, THREAD_USEFUL))
        SAY(finding, "; too few samples show its code.");
    else
        SAY(finding, ", mostly off the CPU: asleep, in I/O or without a core.");
}

void say_code_on_cpu(const struct late_code *code, double delay_ns, struct finding *finding)
{
    if (!code->line || code->function_ns < fmax(delay_ns / 25, LEAST_NOTABLE_NS))
        return;
    finding->cause_place = code_line_place(code->line);
    SAY(finding, " Samples put %s of the delay in %s.", phrase_span(code->function_ns).text,
        phrase_code_line(code->line).text);
}
