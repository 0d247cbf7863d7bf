#include "report/findings/late_code.h"

#include "report/findings/activity.h"

/* How far a cause is followed out of a function that the others run too. */
enum { MOST_CALLERS = 4, FEW_SAMPLES = 10 };

/* Less may be chance: ten samples at the usual rate. */
#define LEAST_NOTABLE_NS 40e6

struct excess {
    const struct code_function *function;
    const struct code_line *line;      /* NULL for the whole function */
    const struct code_function *entry; /* NULL for the whole line */
    const struct code_function *inner; /* NULL for the whole call */
    double ns;
    double others_ns; /* which was taken off ns */
    double samples;   /* that added to ns */
};

struct search {
    const struct diagnosis *diagnosis;
    sample_weight *weight;
    const void *context;
    const struct code_function
        *callees[MOST_CALLERS]; /* that a sample must be in, innermost first */
    size_t depth;
    const struct code_function *host; /* if set, only code that was inlined into it counts */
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

/* The user's function that the host's own code calls, and that was inlined there. */
static const struct call_path *inlined_frame(const struct call_path *path,
                                             const struct code_function *host)
{
    const struct call_path *step = own_call_of(path).step;
    while (step && step->inlined && step->caller && step->line->function != host &&
           step->caller->line->function != host)
        step = step->caller;
    const struct code_function *function = step ? step->line->function : NULL;
    return function && step->inlined && function != host && !function->is_library ? step : NULL;
}

/* No step if the sample is outside the search, or its stack ends too soon. */
static struct own_call call_of(const struct search *search, const struct sample *sample)
{
    struct own_call call = program_frame(sample->path);
    if (search->host)
        return (struct own_call){call.step->line->function == search->host
                                     ? inlined_frame(sample->path, search->host)
                                     : NULL,
                                 NULL};
    for (size_t depth = 0; depth < search->depth; depth++) {
        const struct call_path *caller = code_own_step(call.step->caller);
        if (call.step->line->function != search->callees[depth] || !caller ||
            caller->line->function->is_library)
            return (struct own_call){0};
        call = (struct own_call){compiled_frame(caller), NULL};
    }
    return call;
}

static void add_excess(struct catalogue *excesses, struct excess key, double ns, double samples)
{
    struct excess *sum = catalogue_item(excesses, &key);
    if (!sum)
        return;
    sum->ns += ns;
    sum->others_ns -= fmin(ns, 0);
    sum->samples += ns > 0 ? samples : 0;
}

/* To the function, its line, and so on inwards. */
static void add_sample(struct catalogue *excesses, struct own_call call,
                       const struct code_function *inner, double ns, double samples)
{
    struct excess key = {.function = call.step->line->function};
    add_excess(excesses, key, ns, samples);
    key.line = call.step->line;
    add_excess(excesses, key, ns, samples);
    if (!call.entry || !entry_name(call.entry))
        return;
    key.entry = call.entry;
    add_excess(excesses, key, ns, samples);
    if (!entry_name(inner) || inner->origin != ORIGIN_LIBRARY || inner->name == call.entry->name)
        return;
    key.inner = inner;
    add_excess(excesses, key, ns, samples);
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

/* NULL unless the next largest function has a third as much. */
static const struct code_line *second_line(const struct catalogue *excesses, struct excess first)
{
    struct excess second = {.ns = fmax(first.ns / 3, LEAST_NOTABLE_NS)};
    for (size_t index = 0; index < excesses->count; index++) {
        const struct excess *excess = excesses->items[index];
        if (!excess->line && excess->function != first.function && excess->ns > second.ns &&
            excess->ns > excess->others_ns / 4)
            second = *excess;
    }
    return second.function ? largest_part(excesses, second).line : NULL;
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
        add_sample(&excesses, call, sample->path->line->function, ns,
                   search->diagnosis->analysis->stretch.run ? 0 : (double)sample->row->samples);
        code.sampled_ns += ns;
    }
    catalogue_close(&excesses, NULL);
    for (size_t index = 0; index < excesses.count; index++) {
        const struct excess *excess = excesses.items[index];
        code.gross_ns += excess->line ? 0 : fmax(excess->ns, 0);
    }
    struct excess function = largest_part(&excesses, (struct excess){0});
    /* Equal work is sampled unequally, by a little. */
    if (!function.function || function.ns < function.others_ns / 20)
        return code;
    struct excess line = largest_part(&excesses, function);
    code.line = line.line;
    code.function_ns = function.ns;
    code.others_ns = function.others_ns;
    code.samples = function.samples;
    code.second = second_line(&excesses, function);
    struct excess call = line.line ? largest_part(&excesses, line) : line;
    /* A stack that is not whole has no entry, but only the function that ran. */
    if (call.entry && call.ns >= function.ns / 2 &&
        search->diagnosis->analysis->samples.whole_stacks) {
        struct excess inner = largest_part(&excesses, call);
        code.entry = call.entry;
        code.inner = inner.ns >= call.ns / 2 ? inner.inner : NULL;
        code.function_ns = call.ns;
        code.others_ns = call.others_ns;
        code.samples = call.samples;
    }
    return code;
}

/* A search within one function knows nothing of the others. */
static struct late_code in_place_of(struct late_code code, const struct late_code *first)
{
    code.sampled_ns = first->sampled_ns;
    code.gross_ns = first->gross_ns;
    code.second = first->second;
    return code;
}

/* Inlined code is named if it has most of the excess, and the others hardly run it. */
static struct late_code look_inside(struct search search, struct late_code outer)
{
    search.depth = 0;
    search.host = outer.line->function;
    struct late_code code = search_once(&search);
    if (!code.line || code.function_ns < 0.75 * outer.function_ns ||
        code.others_ns >= outer.others_ns / 4)
        return outer;
    code.host = search.host;
    return in_place_of(code, &outer);
}

struct late_code late_code_find(const struct diagnosis *diagnosis, sample_weight *weight,
                                const void *context)
{
    struct search search = {diagnosis, weight, context, .depth = 0};
    struct late_code first = search_once(&search), code = first;
    while (code.line && first.others_ns > first.function_ns / 20 && search.depth < MOST_CALLERS) {
        search.callees[search.depth++] = code.line->function;
        code = search_once(&search);
        if (code.line && code.function_ns >= 0.8 * first.function_ns &&
            code.others_ns < first.others_ns / 4) {
            code.entry = code.inner = NULL;
            return in_place_of(code, &first);
        }
    }
    return first.line && !first.entry ? look_inside(search, first) : first;
}

struct compared_ranks {
    const struct loads *loads;
    const struct lateness *lateness;
    bool with_waiters;
};

static double weight_of_rank(const struct sample_row *row, const void *context)
{
    const struct compared_ranks *ranks = context;
    const struct lateness *lateness = ranks->lateness;
    const struct load *load = loads_find(ranks->loads, row->rank);
    if (load == lateness->culprit)
        return 1 / load->ranks;
    bool compared = ranks->with_waiters && lateness->waiters[load - ranks->loads->items];
    return compared ? -1 / lateness->waiter_count : 0;
}

struct late_code late_code_of_culprit(const struct diagnosis *diagnosis,
                                      const struct lateness *lateness, bool beside_waiters)
{
    return late_code_find(diagnosis, weight_of_rank,
                          &(struct compared_ranks){diagnosis->loads, lateness, beside_waiters});
}

bool is_named_by_chance(const struct late_code *code)
{
    return code->samples >= 1 && code->samples < FEW_SAMPLES;
}

void say_late_code(const struct late_code *code, struct finding *finding)
{
    cause_is_in(finding, code->line, code->entry);
    finding->cause_host = code->host ? code->host->name : NULL;
    SAY(finding, "%s", phrase_own_call(code->entry, code->line).text);
    if (code->inner)
        SAY(finding, ", mostly in %s", phrase_entry(code->inner).text);
    if (code->host)
        SAY(finding, ", inlined in %s", phrase_entry(code->host).text);
    enum finding_part part = finding->open_part;
    if (is_named_by_chance(code))
        SAY_NOTE(finding, "That code is named from only %s; a longer run would be surer.",
                 phrase_count_of(figure_of(code->samples), "sample").text);
    finding->open_part = part;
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
