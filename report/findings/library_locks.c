/* Threads that queue inside a function of the C library, such as rand() or malloc(). Such a lock is
 * held so briefly that most of the loss is on a CPU, where the ledger has it as useful work. */
#include "report/findings/line_work.h"

struct locked_call {
    const struct code_line *line;       /* the user's */
    const struct code_function *callee; /* the outermost of the system's, above the lock */
    const struct code_function *entry;  /* that the line calls */
    double in_lock_ns;
};

/* glibc calls these only when another thread has the lock, or wants it. */
static bool is_contended_lock(const struct code_function *function)
{
    return function->name && text_starts_with(function->name, "__lll_") &&
           strstr(function->name, "lock_w");
}

/* NULL if the path does not end in the system's code. */
static const struct code_function *system_callee(const struct call_path *path)
{
    const struct code_function *callee = NULL;
    for (; path && path->line->function->origin == ORIGIN_SYSTEM; path = path->caller)
        callee = path->line->function;
    return callee;
}

static bool is_in_callee(const struct sample *sample, const void *callee)
{
    return system_callee(sample->path) == callee;
}

static double load_threads(const struct load *load)
{
    return load->threads;
}

static void add_sample(struct catalogue *calls, const struct sample *sample)
{
    if (sample->state != SAMPLE_USEFUL || !is_contended_lock(sample->path->line->function))
        return;
    struct own_call own = own_call_of(sample->path);
    struct locked_call example = {own.step ? own.step->line : NULL, system_callee(sample->path),
                                  own.entry, 0};
    struct locked_call *call =
        example.line && entry_name(example.callee) ? catalogue_item(calls, &example) : NULL;
    if (call)
        call->in_lock_ns += (double)sample->row->time_ns;
}

void charge_library_locks(struct diagnosis *diagnosis)
{
    const struct samples *samples = &diagnosis->analysis->samples.samples;
    struct catalogue calls = CATALOGUE_OF(struct locked_call, entry, diagnosis->arena);
    for (size_t index = 0; index < samples->count; index++)
        add_sample(&calls, &samples->items[index]);
    catalogue_close(&calls, NULL);
    for (size_t index = 0; index < calls.count; index++) {
        const struct locked_call *call = calls.items[index];
        if (call->in_lock_ns < diagnosis->least_cost_ns / 4)
            continue;
        struct route route = {code_line_place(call->line), .entry = call->entry, .share = 1};
        struct line_work work = line_work_at(diagnosis, &route.line, is_in_callee, call->callee);
        /* The rest of such a call is slow too, as its data passes from core to core. */
        if (call->in_lock_ns >= work.all_ns / 4)
            charge_line_work(diagnosis, &work,
                             (struct charge){LIBRARY_LOCK,
                                             {call->callee->name, UNKNOWN, route.line},
                                             .subject = call,
                                             .route = diagnosis_keep_route(diagnosis, route)},
                             load_threads);
    }
}

static const char *advice_for(const char *callee)
{
    if (strstr(callee, "rand"))
        return "Give each thread a generator of its own, as with rand_r().";
    if (strstr(callee, "alloc") || strstr(callee, "free") || text_starts_with(callee, "operator"))
        return "Allocate that memory once for each thread, and reuse it.";
    return "Make that call less often, or give each thread data of its own.";
}

void explain_library_lock(const struct loss *loss, struct finding *finding)
{
    const struct locked_call *call = loss->largest->subject;
    struct phrase callee = phrase_entry(call->callee);
    SAY_TITLE(finding, "Threads queue for a lock in %s", callee.text);
    SAY_WHERE(finding, "The call is %s%s.", call->entry == call->callee ? "in " : "under ",
              phrase_own_call(call->entry == call->callee ? NULL : call->entry, call->line).text);
    SAY_COST(finding,
             "Samples find the threads there for about %s together, which the bars count as useful "
             "work.",
             phrase_span(loss->cost_ns).text);
    SAY_TRY(finding, "%s", advice_for(call->callee->name));
}
