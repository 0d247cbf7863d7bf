#include "report/findings/late_code.h"

#include "report/findings/activity.h"

/* How far a cause is followed out of a function that the others run too. */
enum { MOST_CALLERS = 4 };

/* Less may be chance: ten samples at the usual rate. */
#define LEAST_NOTABLE_NS 40e6

struct excess {
    const struct code_function *function;
    const struct code_line *line;      /* NULL for the whole function */
    const struct code_function *entry; /* NULL for the whole line */
    const struct code_function *inner; /* NULL for the whole call */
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

/* Accessors and wrappers say little, so inlined code is put with the function that it became part
 * of. A small program may be all inlined into main(), which says even less. So does a library's
 * template that a kernel became part of. */
static const struct call_path *compiled_frame(const struct call_path *path)
{
    const struct call_path *outer = path;
    while (outer->inlined && outer->caller && !outer->caller->line->function->is_library)
        outer = outer->caller;
    return outer->line->function->is_main ? path : outer;
}

/* A call of a library says much, unless that is the language's own. */
static struct own_call program_frame(const struct call_path *path)
{
    struct own_call call = own_call_of(path);
    const struct call_path *step = call.step ? call.step : path;
    if (entry_name(call.entry) && call.entry->origin != ORIGIN_SYSTEM)
        return call;
    const struct code_function *above = step->caller ? step->caller->line->function : NULL;
    if (step != path && step->inlined && above && !above->is_library && !above->is_main)
        step = step->caller;
    step = compiled_frame(step);
    return (struct own_call){step, step == call.step ? call.entry : NULL};
}

/* No step if the sample is outside the search, or its stack ends too soon. */
static struct own_call call_of(const struct search *search, const struct sample *sample)
{
    struct own_call call = program_frame(sample->path);
    for (size_t depth = 0; depth < search->depth; depth++) {
        const struct call_path *caller = code_own_step(call.step->caller);
        if (call.step->line->function != search->callees[depth] || !caller ||
            caller->line->function->is_library)
            return (struct own_call){0};
        call = (struct own_call){compiled_frame(caller), NULL};
    }
    return call;
}

static void add_excess(struct catalogue *excesses, struct excess key, double ns)
{
    struct excess *sum = catalogue_item(excesses, &key);
    if (!sum)
        return;
    sum->ns += ns;
    sum->others_ns -= fmin(ns, 0);
}

/* To the function, its line, and so on inwards. */
static void add_sample(struct catalogue *excesses, struct own_call call,
                       const struct code_function *inner, double ns)
{
    struct excess key = {.function = call.step->line->function};
    add_excess(excesses, key, ns);
    key.line = call.step->line;
    add_excess(excesses, key, ns);
    if (!call.entry || !entry_name(call.entry))
        return;
    key.entry = call.entry;
    add_excess(excesses, key, ns);
    if (!entry_name(inner) || inner->origin != ORIGIN_LIBRARY || inner->name == call.entry->name)
        return;
    key.inner = inner;
    add_excess(excesses, key, ns);
}

/* The excess that this one is a part of. */
static struct excess whole_of(struct excess part)
{
    return (struct excess){part.line ? part.function : NULL, part.entry ? part.line : NULL,
                           .entry = part.inner ? part.entry : NULL};
}

/* Zeros if no part has any. */
static struct excess largest_part(const struct catalogue *excesses, struct excess of)
{
    struct excess best = {0};
    for (size_t index = 0; index < excesses->count; index++) {
        const struct excess *excess = excesses->items[index];
        struct excess whole = whole_of(*excess);
        if (whole.function == of.function && whole.line == of.line && whole.entry == of.entry &&
            excess->ns > best.ns)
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
        if (sample->state != SAMPLE_USEFUL || ns == 0)
            continue;
        struct own_call call = call_of(search, sample);
        if (!call.step)
            continue;
        add_sample(&excesses, call, sample->path->line->function, ns);
        code.sampled_ns += ns;
    }
    catalogue_close(&excesses, NULL);
    struct excess function = largest_part(&excesses, (struct excess){0});
    /* Equal work is sampled unequally, by a little. */
    if (!function.function || function.ns < function.others_ns / 20)
        return code;
    struct excess line = largest_part(&excesses, function);
    code.line = line.line;
    code.function_ns = function.ns;
    code.others_ns = function.others_ns;
    struct excess call = line.line ? largest_part(&excesses, line) : line;
    /* A stack that is not whole has no entry, but only the function that ran. */
    if (call.entry && call.ns >= function.ns / 2 &&
        search->diagnosis->analysis->samples.whole_stacks) {
        struct excess inner = largest_part(&excesses, call);
        code.entry = call.entry;
        code.inner = inner.ns >= call.ns / 2 ? inner.inner : NULL;
        code.function_ns = call.ns;
        code.others_ns = call.others_ns;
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
            first.entry = first.inner = NULL;
            break;
        }
    }
    return first;
}

void say_late_code(const struct late_code *code, struct finding *finding)
{
    cause_is_in(finding, code->line, code->entry);
    SAY(finding, "%s", phrase_own_call(code->entry, code->line).text);
    if (code->inner)
        SAY(finding, ", mostly in %s", phrase_entry(code->inner).text);
}

/* By its CPU clock, since a lack of samples may have other causes. */
static bool was_off_cpu(const struct thread_summary *thread, double delay_ns)
{
    return thread && thread->row->cpu_ns != UNKNOWN &&
           (double)(thread->time.measured_ns - thread->row->cpu_ns) / (double)thread->weight >=
               delay_ns / 2;
}

void say_why_unsampled(const struct diagnosis *diagnosis, const struct thread_summary *late,
                       double delay_ns, struct finding *finding)
{
    const struct sample_analysis *samples = &diagnosis->analysis->samples;
    finding->cause_activity = activity_on_cpu(diagnosis);
    if (!samples->measured)
        SAY(finding, "; without samples, its code is unknown.");
    else if (samples->has_gaps)
        SAY(finding, "; its code is unknown, as the samples are incomplete.");
    else if (cause_is(finding, THREAD_USEFUL) || !was_off_cpu(late, delay_ns))
        SAY(finding, "; too few samples show its code.");
    else
        SAY(finding, ", mostly off the CPU: asleep, in I/O or without a core.");
}

void say_code_on_cpu(const struct late_code *code, double delay_ns, struct finding *finding)
{
    if (!code->line || code->function_ns < fmax(delay_ns / 25, LEAST_NOTABLE_NS))
        return;
    SAY(finding, " Samples put %s of the delay in ", phrase_span(code->function_ns).text);
    say_late_code(code, finding);
    SAY(finding, ".");
}
