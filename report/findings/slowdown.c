/* Steps that come to take longer, and what takes the extra time. */
#include "report/findings/activity.h"
#include "report/findings/late_code.h"

/* A rank is named if it has this many times the mean rank's extra work. */
#define OUTSTANDING 1.6

/* Beyond what as many steps took before. */
struct extra {
    double state_ns[TIME_STATE_COUNT], main_ns[TIME_STATE_COUNT];
};

static struct extra extra_in(const struct analysis *analysis, const struct timeline_bin *bins)
{
    const struct slowdown *slowdown = &analysis->phases.slowdown;
    struct timeline_bin before = span_sum(&analysis->timeline, bins, slowdown->before);
    struct timeline_bin during = span_sum(&analysis->timeline, bins, slowdown->during);
    struct extra extra;
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        extra.state_ns[state] =
            (double)during.state_ns[state] - slowdown->scale * (double)before.state_ns[state];
        extra.main_ns[state] =
            (double)during.main_ns[state] - slowdown->scale * (double)before.main_ns[state];
    }
    return extra;
}

static double sum_in(const double *ns, state_set states)
{
    double sum = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        sum += state_is_in(state, states) ? ns[state] : 0;
    return sum;
}

static enum thread_state largest_in(const double *ns, state_set states)
{
    int largest = __builtin_ctz(states);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        largest = state_is_in(state, states) && ns[state] > ns[largest] ? state : largest;
    return largest;
}

/* Extra waiting, sleep or I/O may have findings of their own. */
void charge_slowdown(struct diagnosis *diagnosis, const struct finding *others, size_t count)
{
    const struct analysis *analysis = diagnosis->analysis;
    double *cost_ns = arena_array(diagnosis->arena, 1, sizeof *cost_ns);
    if (!cost_ns || span_is_empty(analysis->phases.slowdown.span))
        return;
    struct extra extra = extra_in(analysis, analysis->timeline.total);
    double lost_ns = sum_in(extra.state_ns, ALL_STATES & ~STATE_BIT(THREAD_USEFUL));
    for (size_t index = 0; index < count; index++)
        lost_ns -= (double)figure_max(others[index].cost_ns, 0);
    *cost_ns = fmax(extra.state_ns[THREAD_USEFUL], 0) + fmax(lost_ns, 0);
    diagnosis_charge_whole(diagnosis, (struct charge){SLOWDOWN, NOWHERE, diagnosis->loads->items,
                                                      fmax(*cost_ns, diagnosis->least_cost_ns), 0,
                                                      .subject = cost_ns});
}

/* Who has the extra time: one rank, or else the mean one. */
struct culprit {
    const struct diagnosis *diagnosis;
    int64_t rank; /* unknown for the mean */
    double threads;
    struct extra extra;
};

static struct culprit culprit_of(const struct diagnosis *diagnosis)
{
    const struct analysis *analysis = diagnosis->analysis;
    double ranks = (double)analysis->job.present_ranks;
    struct culprit mean = {diagnosis, UNKNOWN, 0, extra_in(analysis, analysis->timeline.total)};
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        mean.extra.state_ns[state] /= ranks;
        mean.extra.main_ns[state] /= ranks;
    }
    struct culprit most = {diagnosis, .rank = UNKNOWN};
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        struct extra extra = extra_in(analysis, analysis->timeline.ranks[index].bins);
        mean.threads += load->threads * load->ranks / ranks;
        if (load_rank(load) != UNKNOWN &&
            sum_in(extra.state_ns, WORK_STATES) > sum_in(most.extra.state_ns, WORK_STATES))
            most = (struct culprit){diagnosis, load_rank(load), load->threads, extra};
    }
    bool stands_out = ranks == 1 || sum_in(most.extra.state_ns, WORK_STATES) >=
                                        OUTSTANDING * sum_in(mean.extra.state_ns, WORK_STATES);
    return most.rank != UNKNOWN && stands_out ? most : mean;
}

/* What a nanosecond of a coarse bin adds to the extra time. */
static double weight_of_bin(const struct culprit *culprit, int64_t rank, int64_t start_ns)
{
    const struct slowdown *slowdown = &culprit->diagnosis->analysis->phases.slowdown;
    if (culprit->rank != UNKNOWN && rank != culprit->rank)
        return 0;
    return span_has(slowdown->during, start_ns)   ? 1
           : span_has(slowdown->before, start_ns) ? -slowdown->scale
                                                  : 0;
}

struct stack_extra {
    int64_t stack;
    double before_ns, during_ns;
};

/* A row's sign is in its count of samples. */
static double sign_of_row(const struct sample_row *row, const void *context)
{
    (void)context;
    return (double)row->samples;
}

static void add_sample(struct samples *samples, const struct diagnosis *diagnosis, int64_t stack,
                       double ns)
{
    const struct call_path *path = code_listed_path(&diagnosis->analysis->samples.code, stack);
    struct sample_row *row = arena_array(diagnosis->arena, 1, sizeof *row);
    if (!path || !row)
        return;
    *row = (struct sample_row){stack, .samples = ns < 0 ? -1 : 1, .time_ns = figure_of(fabs(ns))};
    ARENA_APPEND(diagnosis->arena, samples->items, samples->count,
                 (struct sample){row, SAMPLE_USEFUL, path, .is_off_cpu = false});
}

/* The slow steps are compared with the earlier ones as a late rank is with the others. With
 * `by_caller`, that names a call that only they make; otherwise the code that runs for longer. */
static struct late_code extra_code(const struct culprit *culprit, bool by_caller)
{
    struct diagnosis diagnosis = *culprit->diagnosis;
    struct analysis analysis = *diagnosis.analysis;
    struct catalogue stacks = CATALOGUE_OF(struct stack_extra, before_ns, diagnosis.arena);
    FOR_EACH_ROW (timeline_sample_row, row, analysis.timeline.profile, ROWS_TIMELINE_SAMPLES) {
        double ns = weight_of_bin(culprit, row->rank, row->start_ns) * (double)row->time_ns;
        struct stack_extra *stack =
            ns != 0 ? catalogue_item(&stacks, &(struct stack_extra){.stack = row->stack}) : NULL;
        if (stack)
            *(ns < 0 ? &stack->before_ns : &stack->during_ns) += fabs(ns);
    }
    catalogue_close(&stacks, NULL);
    analysis.samples.samples = (struct samples){0};
    for (size_t index = 0; index < stacks.count; index++) {
        const struct stack_extra *stack = stacks.items[index];
        add_sample(&analysis.samples.samples, &diagnosis, stack->stack,
                   by_caller ? stack->during_ns : fmax(stack->during_ns - stack->before_ns, 0));
        if (by_caller)
            add_sample(&analysis.samples.samples, &diagnosis, stack->stack, -stack->before_ns);
    }
    diagnosis.analysis = &analysis;
    return late_code_find(&diagnosis, sign_of_row, NULL);
}

static void say_code(const struct culprit *culprit, struct finding *finding)
{
    struct late_code code = extra_code(culprit, false), caller = extra_code(culprit, true);
    double ranks =
        culprit->rank == UNKNOWN ? (double)culprit->diagnosis->analysis->job.present_ranks : 1;
    if (!code.line || code.function_ns < ranks * culprit->extra.state_ns[THREAD_USEFUL] / 10)
        return;
    SAY(finding, ", above all in %s", phrase_code_line(code.line).text);
    finding->place = finding->cause_place = code_line_place(code.line);
    if (caller.line && caller.line->function != code.line->function &&
        caller.function_ns >= 0.8 * code.function_ns)
        SAY(finding, ", by way of %s", phrase_code_line(caller.line).text);
}

struct site_extra {
    const char *name, *module;
    int64_t offset;
    double ns;
};

/* The rows have a name, a place, a rank and a bin, and then the time that `figure` names. */
static void say_site(const struct culprit *culprit, enum row_kind kind, size_t figure,
                     double least_ns, struct finding *finding)
{
    const struct analysis *analysis = culprit->diagnosis->analysis;
    const struct profile *profile = analysis->timeline.profile;
    const struct schema *schema = profile->schemas[kind];
    const struct column *name = column_with_role(schema, ROLE_NAME);
    const struct column *module = column_with_role(schema, ROLE_PLACE);
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    const struct column *start = column_with_role(schema, ROLE_TIME_BIN);
    struct catalogue sites = CATALOGUE_OF(struct site_extra, ns, culprit->diagnosis->arena);
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const char *row = profile_row(profile, kind, index);
        struct site_extra *site = catalogue_item(
            &sites, &(struct site_extra){*column_text(name, row), *column_text(module, row),
                                         *column_number(module + 1, row), 0});
        if (site)
            site->ns +=
                weight_of_bin(culprit, *column_number(rank, row), *column_number(start, row)) *
                (double)*(const wide_int *)(row + figure);
    }
    catalogue_close(&sites, NULL);
    const struct site_extra *most = NULL;
    for (size_t index = 0; index < sites.count; index++) {
        const struct site_extra *site = sites.items[index];
        most = site->name && site->ns > (most ? most->ns : least_ns) ? site : most;
    }
    if (!most)
        return;
    finding->place = finding->cause_place = place_of(profile, most->module, most->offset);
    SAY(finding, ", above all in %s (%s)", phrase_keep_start(most->name, 32).text,
        phrase_where(&finding->place).text);
}

/* Sleep is not kept by line. But the extra sleep must be at a line that has most of all of it. */
static void say_sleep(const struct culprit *culprit, double extra_ns, struct finding *finding)
{
    const struct blocked_sites *sites = &culprit->diagnosis->analysis->samples.blocked;
    const struct blocked_site *main = blocked_main_site(sites, culprit->rank, UNKNOWN);
    double elsewhere_ns = 0;
    for (size_t index = 0; index < sites->count; index++)
        if (sites->items[index] != main && sites->items[index]->line)
            elsewhere_ns += (double)blocked_site_ns(sites->items[index], culprit->rank, UNKNOWN);
    if (!main || !main->line || elsewhere_ns > extra_ns / 2)
        return;
    finding->place = finding->cause_place = code_line_place(main->line);
    SAY(finding, ", above all in %s", phrase_code_line(main->line).text);
}

static void say_pace(const struct analysis *analysis, struct finding *finding)
{
    const struct slowdown *slowdown = &analysis->phases.slowdown;
    const struct step_site *site = slowdown->site;
    SAY(finding, "Steps take %.*f times as long as before", slowdown->factor < 9.95,
        slowdown->factor);
    const struct region_node *region =
        site && !site->name ? region_tree_find(&analysis->named_regions.tree, site->offset) : NULL;
    if (region) {
        SAY(finding, ": the region %s", phrase_keep_ends(region->row->name, 32).text);
    } else if (site && site->name) {
        struct source_place place = place_of(analysis->profile, site->module, site->offset);
        SAY(finding, slowdown->source == STEPS_OF_MPI ? ": %s (%s)" : ": the %s construct (%s)",
            phrase_keep_start(site->name, 32).text, phrase_where(&place).text);
    }
    if (region || (site && site->name))
        SAY(finding, " comes every %s, up from %s", phrase_span(slowdown->period_ns).text,
            phrase_span(slowdown->period_before_ns).text);
    SAY(finding, ".");
}

/* Waiting is the cause only if nobody has the extra work to wait for. */
static enum thread_state main_state(struct culprit *culprit, double extra_wall_ns)
{
    const struct analysis *analysis = culprit->diagnosis->analysis;
    const struct extra *extra = &culprit->extra;
    double work_ns = fmax(sum_in(extra->main_ns, WORK_STATES),
                          sum_in(extra->state_ns, WORK_STATES) / fmax(culprit->threads, 1));
    if (analysis->phases.slowdown.has_more_work || work_ns >= extra_wall_ns / 3)
        return largest_in(extra->state_ns, WORK_STATES);
    culprit->rank = UNKNOWN;
    culprit->extra = extra_in(analysis, analysis->timeline.total);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        culprit->extra.state_ns[state] /= (double)analysis->job.present_ranks;
    return largest_in(culprit->extra.state_ns, ALL_STATES & ~STATE_BIT(THREAD_IDLE));
}

struct thread_extra {
    int64_t thread;
    double ns;
};

/* The thread with most of a rank's extra computing. Its number is unknown if none has. */
static struct thread_extra outstanding_thread(const struct culprit *culprit)
{
    const struct profile *profile = culprit->diagnosis->analysis->timeline.profile;
    struct thread_extra most = {UNKNOWN, culprit->extra.state_ns[THREAD_USEFUL] * OUTSTANDING / 2};
    struct thread_extra sum = {UNKNOWN, 0};
    FOR_EACH_ROW (timeline_thread_row, row, profile, ROWS_TIMELINE_THREADS) {
        if (row->rank != culprit->rank)
            continue;
        if (row->thread != sum.thread) {
            most = sum.thread != UNKNOWN && sum.ns > most.ns ? sum : most;
            sum = (struct thread_extra){row->thread, 0};
        }
        sum.ns += weight_of_bin(culprit, row->rank, row->start_ns) * (double)row->useful_ns;
    }
    return sum.thread != UNKNOWN && sum.ns > most.ns ? sum : most;
}

/* " Rank 3 spends 1.20 s" */
static void say_who(const struct culprit *culprit, enum thread_state state, struct finding *finding)
{
    bool is_alone = culprit->diagnosis->analysis->job.row->ranks == 1;
    struct phrase rank = phrase_number(culprit->rank);
    struct thread_extra thread = {UNKNOWN, 0};
    if (state == THREAD_USEFUL && culprit->threads > 1)
        thread = outstanding_thread(culprit);
    finding->cause_thread = thread.thread;
    if (thread.thread != UNKNOWN) {
        SAY(finding, " Thread %s%s%s spends %s", phrase_number(thread.thread).text,
            is_alone ? "" : " of rank ", is_alone ? "" : rank.text, phrase_span(thread.ns).text);
        return;
    }
    if (is_alone || culprit->rank == UNKNOWN)
        SAY(finding, is_alone ? " The program" : " The mean rank");
    else
        SAY(finding, " Rank %s", rank.text);
    SAY(finding, "%s %s", culprit->threads > 1 ? "'s threads spend" : " spends",
        phrase_span(culprit->extra.state_ns[state]).text);
}

void explain_slowdown(const struct loss *loss, struct finding *finding)
{
    static const char *const spent[TIME_STATE_COUNT] = {
        [THREAD_USEFUL] = "computing",
        [THREAD_MPI] = "in MPI",
        [THREAD_OPENMP_WAIT] = "waiting in OpenMP",
        [THREAD_OPENMP_OVERHEAD] = "in OpenMP's runtime",
        [THREAD_IO] = "on files",
        [THREAD_OFFLOAD] = "waiting for a device",
        [THREAD_BLOCKED] = "asleep",
        [THREAD_CPU_WAIT] = "waiting for a core",
        [THREAD_UNKNOWN] = "off the CPU",
    };
    const struct analysis *analysis = loss->diagnosis->analysis;
    const struct job_summary *job = &analysis->job;
    double ranks = (double)job->present_ranks;
    double wall_ns =
        sum_in(extra_in(analysis, analysis->timeline.total).main_ns, ALL_STATES) / ranks;
    finding->cost_ns = figure_of(*(const double *)loss->largest->subject);
    finding->gain_ns = figure_of(wall_ns);
    finding->severity = severity_of_share(wall_ns / fmax((double)job->wall_ns, 1));
    say_pace(analysis, finding);

    struct culprit culprit = culprit_of(loss->diagnosis);
    enum thread_state state = main_state(&culprit, wall_ns);
    finding->cause_rank = culprit.rank;
    finding->cause_activity =
        activity_name(state_is_in(state, OPENMP_STATES) ? THREAD_UNKNOWN : state);
    say_who(&culprit, state, finding);
    SAY(finding, " more %s", spent[state]);
    double all_ns = culprit.extra.state_ns[state] * (culprit.rank == UNKNOWN ? ranks : 1);
    if (state == THREAD_USEFUL)
        say_code(&culprit, finding);
    else if (state == THREAD_BLOCKED)
        say_sleep(&culprit, all_ns, finding);
    else if (state == THREAD_IO)
        say_site(&culprit, ROWS_TIMELINE_IO_SITES, offsetof(struct timeline_io_site_row, time_ns),
                 all_ns / 4, finding);
    else if (state == THREAD_MPI)
        say_site(&culprit, ROWS_TIMELINE_MPI_CALLS, offsetof(struct timeline_mpi_call_row, time_ns),
                 all_ns / 4, finding);
    else if (state == THREAD_OPENMP_WAIT)
        say_site(&culprit, ROWS_TIMELINE_CONSTRUCTS,
                 offsetof(struct timeline_construct_row, wait_ns), all_ns / 4, finding);
    SAY(finding, ". Try to find what changes then, or grows.");
}
