/* Explains the losses that openmp_losses.c charges. */
#include "report/findings/activity.h"
#include "report/findings/late_code.h"
#include "report/findings/openmp_teams.h"

/* " of rank 3", in a job of several. */
static struct phrase of_rank(const struct diagnosis *diagnosis, const struct load *load)
{
    if (diagnosis->analysis->job.row->ranks == 1 || load_rank(load) == UNKNOWN)
        return phrase_text("");
    return phrase_format(" of rank %s", phrase_number(load_rank(load)).text);
}

/* "advance (heat.c:69)" */
static struct phrase phrase_construct(const struct loss *loss, bool goes_on)
{
    const struct charge *charge = loss->largest;
    return charge->route ? phrase_route_place(charge->route, goes_on)
                         : phrase_place(&charge->key.place);
}

static void name_code(const struct late_code *code, double least_ns, const char *lead,
                      struct finding *finding)
{
    if (!code->line || code->function_ns < least_ns)
        return;
    finding->cause_activity = ACTIVITY_COMPUTE;
    SAY(finding, "%s ", lead);
    say_late_code(code, finding);
}

static double weight_outside_regions(const struct sample_row *row, const void *context)
{
    const struct load *load = context;
    return row->rank == load->row->rank && row->thread == 0 && !row->region_module;
}

/* As the table of constructs has it, whatever share the finding is left with. */
static struct phrase phrase_wait_at(const struct loss *loss)
{
    const struct profile *profile = loss->diagnosis->analysis->profile;
    const struct group_key *key = &loss->largest->key;
    wide_int ns = 0;
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS) {
        if (row->kind != key->name || row->before_init == 1)
            continue;
        struct source_place place = place_of(profile, row->module, row->offset);
        figure_add(&ns, place_order(&place, &key->place) == 0 ? row->wait_ns : 0);
    }
    return phrase_time(ns);
}

static void say_wait_at_construct(const struct loss *loss, struct finding *finding)
{
    SAY_COST(finding, "Threads together wait %s at the %s construct in %s.",
             phrase_wait_at(loss).text, loss->largest->key.name,
             phrase_construct(loss, false).text);
}

static void say_idle_time(const struct loss *loss, struct finding *finding)
{
    wide_int idle_ns = loss->diagnosis->analysis->job.time.state_ns[THREAD_IDLE];
    SAY_COST(finding, "Workers together are idle for %s", phrase_time(idle_ns).text);
    if (loss->cost_ns < 0.9 * (double)idle_ns)
        SAY(finding, ", about %.0f%% of it for this", 100 * loss->cost_ns / (double)idle_ns);
    SAY(finding, ".");
}

static void explain_narrow_team(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    SAY_TITLE(finding, NARROW_TEAM_TITLE);
    SAY_WHERE(finding, "The region in %s runs on %s%s of the %s%s.",
              phrase_construct(loss, true).text,
              team->region->least_threads < team->region->most_threads ? "as few as " : "",
              phrase_count(team->region->least_threads).text,
              phrase_count_of(figure_of(team->load->threads), "thread").text,
              of_rank(loss->diagnosis, team->load).text);
    say_idle_time(loss, finding);
    SAY_TRY(finding, "Give it all of them: see its num_threads and if clauses.");
}

/* Sharing a thread's work out leaves it its own part, and removing it does not. */
static void gain_by_removing(const struct load *load, struct finding *finding)
{
    finding->gain_ns =
        figure_of((double)finding->gain_ns * load->threads / fmax(load->threads - 1, 1));
    finding->gain_is_limit = true;
}

static void advise_on_hold_up(const struct load *load, const struct activity *activity,
                              struct finding *finding)
{
    if (activity->state != THREAD_BLOCKED) {
        SAY_TITLE(finding, "One thread is held up while the others are idle");
        SAY_TRY(finding, "Give the workers something to do meanwhile.");
        return;
    }
    SAY_TITLE(finding, "One thread sleeps while the others are idle");
    SAY_TRY(finding, "Remove that sleep, or what it waits for.");
    gain_by_removing(load, finding);
    finding->gain_ns = figure_min(finding->gain_ns, figure_of(activity->excess_ns[THREAD_BLOCKED]));
}

/* Of the first thread, outside regions. */
static double allocating_ns(const struct diagnosis *diagnosis, const struct load *load)
{
    static const char allocators[] =
        "malloc calloc realloc free cfree posix_memalign aligned_alloc";
    const struct samples *samples = &diagnosis->analysis->samples.samples;
    double ns = 0;
    for (size_t index = 0; index < samples->count; index++) {
        const struct sample *sample = &samples->items[index];
        if (sample->state != SAMPLE_USEFUL || weight_outside_regions(sample->row, load) == 0)
            continue;
        const char *name = entry_name(own_call_of(sample->path).entry);
        if (name &&
            (text_has_word(allocators, name, strlen(name)) ||
             text_starts_with(name, "operator new") || text_starts_with(name, "operator delete")))
            ns += (double)sample->row->time_ns;
    }
    return ns;
}

void explain_serial_code(const struct loss *loss, struct finding *finding)
{
    const struct charge *largest = loss->largest;
    if (largest->subject && construct_is_region(largest->key.name)) {
        explain_narrow_team(loss, finding);
        return;
    }
    if (largest->subject) {
        SAY_TITLE(finding, "One thread runs a single construct while the others wait");
        SAY_WHERE(finding, "The construct is in %s.", phrase_construct(loss, false).text);
        SAY_COST(finding, "Threads together wait %s there.", phrase_wait_at(loss).text);
        SAY_TRY(finding, "Share its work among the threads.");
        return;
    }
    finding->cause_thread = 0;
    say_idle_time(loss, finding);
    SAY_WHERE(finding, "Thread 0%s runs outside parallel regions",
              of_rank(loss->diagnosis, largest->load).text);
    struct late_code code = late_code_find(loss->diagnosis, weight_outside_regions, largest->load);
    bool on_cpu =
        code.sampled_ns >= least_cpu_ns_for(loss->diagnosis, largest->load, largest->saving_ns);
    struct activity activity = activity_of_thread(loss->diagnosis, largest->load, 0);
    if (activity_explains(&activity, largest->saving_ns)) {
        SAY(finding, ". It ");
        say_activity(loss->diagnosis, &activity, finding);
        SAY(finding, ".");
        place_at_cause(finding);
        advise_on_hold_up(largest->load, &activity, finding);
        return;
    }
    if (on_cpu) {
        name_code(&code, 0, ", most of all in", finding);
        SAY(finding, ".");
    } else {
        say_why_unsampled(loss->diagnosis, activity.thread, largest->saving_ns, finding);
        say_code_on_cpu(&code, largest->saving_ns, finding);
    }
    place_at_cause(finding);
    if (on_cpu && allocating_ns(loss->diagnosis, largest->load) >= code.sampled_ns / 2) {
        SAY_TITLE(finding, "One thread allocates and frees memory while the others are idle");
        SAY_TRY(finding, "Allocate that memory once, and reuse it.");
        gain_by_removing(largest->load, finding);
    } else {
        SAY_TRY(finding, "Make that code parallel.");
    }
}

struct last_thread {
    const struct team *team;
    const struct construct_row *row; /* of the thread that waits least */
    double work_ratio;               /* its work there over the mean; 0 if that is unknown */
};

static struct last_thread last_thread_at(const struct diagnosis *diagnosis,
                                         const struct charge *charge)
{
    struct last_thread last = {charge->subject, NULL, 0};
    double work_ns = 0, threads = 0;
    for (size_t index = 0; index < last.team->count; index++) {
        const struct construct_row *row = last.team->rows[index];
        struct source_place place =
            place_of(diagnosis->analysis->profile, row->module, row->offset);
        if (row->kind != charge->key.name || place_order(&place, &charge->key.place) != 0)
            continue;
        work_ns += (double)row->work_ns;
        threads++;
        if (!last.row || row->wait_ns < last.row->wait_ns)
            last.row = row;
    }
    if (last.row && work_ns > 0)
        last.work_ratio = (double)last.row->work_ns * threads / work_ns;
    return last;
}

static double weight_of_team(const struct sample_row *row, const void *context)
{
    return team_has_sample(context, row);
}

static double weight_in_team(const struct sample_row *row, const void *context)
{
    const struct last_thread *last = context;
    if (!team_has_sample(last->team, row))
        return 0;
    return row->thread == last->row->thread ? 1 : -1 / fmax(last->team->threads - 1, 1);
}

/* The waiting at the end of a combined construct is its region's. Runtimes do not tell a loop's
 * schedule. */
static const char *advice_for_uneven(const struct team *team, const char *kind)
{
    if (strcmp(kind, "sections") == 0 ||
        (construct_is_region(kind) && team_has(team, "sections") && !team_has(team, "loop")))
        return "Make the sections equally long.";
    if (strcmp(kind, "barrier") == 0)
        return "Share the work before it among the threads. If that is a static loop, use "
               "schedule(dynamic).";
    return "Use schedule(dynamic). If the loop has that, make its chunks or iterations shorter.";
}

/* Samples are of the region itself, so they come before the thread's totals in each state. */
static void say_why_last(const struct loss *loss, const struct last_thread *last,
                         struct finding *finding)
{
    const struct load *load = loss->largest->load;
    double wait_ns = loss->largest->cost_ns;
    struct late_code code = late_code_find(loss->diagnosis, weight_in_team, last);
    double least_ns = least_cpu_ns_for(loss->diagnosis, load, wait_ns);
    struct activity activity = activity_of_thread(loss->diagnosis, load, last->row->thread);
    if (code.function_ns < least_ns && activity_explains(&activity, wait_ns)) {
        SAY(finding, " ");
        say_activity(loss->diagnosis, &activity, finding);
        SAY(finding, ".");
        return;
    }
    finding->cause_activity = activity_on_cpu(loss->diagnosis);
    if (last->work_ratio >= 1.05)
        SAY(finding, " works %.1f times as long as the mean thread", last->work_ratio);
    else
        SAY(finding, " comes last");
    name_code(&code, least_ns, ", above all in", finding);
    SAY(finding, ".");
    if (code.function_ns < least_ns)
        say_code_on_cpu(&code, wait_ns, finding);
}

void explain_openmp_imbalance(const struct loss *loss, struct finding *finding)
{
    const struct charge *largest = loss->largest;
    struct last_thread last = last_thread_at(loss->diagnosis, largest);
    double wait_ns = largest->cost_ns;
    bool take_turns = !last.row || (double)last.row->wait_ns > 0.75 * wait_ns;
    say_wait_at_construct(loss, finding);
    if (take_turns) {
        SAY_TITLE(finding, "Threads take turns to be last");
        SAY_WHERE(finding, "No thread has more work in all");
        struct late_code code = late_code_find(loss->diagnosis, weight_of_team, last.team);
        name_code(&code, least_cpu_ns_for(loss->diagnosis, largest->load, wait_ns),
                  ". They spend most in", finding);
        SAY(finding, ".");
    } else {
        finding->cause_thread = last.row->thread;
        struct phrase who = phrase_format("Thread %s%s", phrase_number(last.row->thread).text,
                                          of_rank(loss->diagnosis, largest->load).text);
        SAY_WHERE(finding, "%s", who.text);
        say_why_last(loss, &last, finding);
        SAY_TITLE(finding, "%s %s", who.text,
                  cause_is(finding, THREAD_USEFUL)    ? "has more work than the rest of its team"
                  : cause_is(finding, THREAD_BLOCKED) ? "sleeps while its team waits"
                                                      : "holds up its team");
    }
    if (facts_of(loss->diagnosis, largest->load)->is_starved && finding->cause_thread == UNKNOWN)
        finding->cause_activity = activity_name(THREAD_CPU_WAIT);
    SAY_TRY(finding, "%s",
            cause_is(finding, THREAD_CPU_WAIT) ? CORE_ADVICE
                                               : advice_for_uneven(last.team, largest->key.name));
}

/* In the terms of the table of overheads, over all ranks. */
static void say_overheads(const struct loss *loss, struct finding *finding)
{
    const struct region_row *own = ((const struct team *)loss->largest->subject)->region;
    wide_int all_ns = 0, management_ns = 0, waits_ns = 0;
    FOR_EACH_ROW (region_row, row, loss->diagnosis->analysis->profile, ROWS_OPENMP_REGIONS) {
        if (row->module != own->module || row->offset != own->offset)
            continue;
        const wide_int waits[] = {row->synchronisation_ns, row->imbalance_ns, row->limited_ns};
        for (size_t index = 0; index < COUNT_OF(waits); index++)
            figure_add(&waits_ns, figure_max(waits[index], 0));
        figure_add(&management_ns, figure_max(row->management_ns, 0));
        figure_add(&all_ns, figure_max(row->work_ns, 0));
        figure_add(&all_ns, figure_max(row->mpi_ns, 0));
    }
    figure_add(&all_ns, waits_ns);
    figure_add(&all_ns, management_ns);
    SAY_COST(finding, "Of the region's %s, summed over threads, %s is management and %s waiting.",
             phrase_time(all_ns).text, phrase_share(management_ns, all_ns).text,
             phrase_share(waits_ns, all_ns).text);
}

/* On the rank that loses most. */
static int64_t count_regions(const struct loss *loss)
{
    int64_t count = 0;
    for (size_t index = 0; index < loss->count; index++)
        count += loss->charges[index].load == loss->largest->load;
    return count;
}

void explain_small_regions(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    int64_t regions = count_regions(loss);
    if (regions > 1)
        SAY_TITLE(finding, "%s parallel regions have too little work", phrase_count(regions).text);
    SAY_WHERE(finding, "In the region in %s a thread works for only %s between barriers.",
              phrase_construct(loss, true).text,
              phrase_span((double)team->region->work_ns / team->barriers / team->threads).text);
    if (regions > 1)
        SAY_WHERE(finding, "It is the costliest of them.");
    say_overheads(loss, finding);
    SAY_TRY(finding, "Give each parallel loop more work: merge loops, or share out an outer one.");
}

static void explain_scheduling(const struct loss *loss, struct finding *finding)
{
    SAY_WHERE(finding, "The loop in %s takes its work in chunks that are too small.",
              phrase_construct(loss, false).text);
    SAY_COST(finding, "The threads spend about %s together on asking for the next one.",
             phrase_span(loss->cost_ns).text);
    SAY_TRY(finding, "Raise its chunk size, as in schedule(dynamic, 1000). If its iterations are "
                     "even, use schedule(static).");
}

void explain_loop_overhead(const struct loss *loss, struct finding *finding)
{
    if (strcmp(loss->largest->key.name, "loop") == 0) {
        explain_scheduling(loss, finding);
        return;
    }
    SAY_WHERE(finding, "The loop is in the region in %s.", phrase_construct(loss, false).text);
    SAY_COST(finding,
             "Samples find the threads in the runtime for about %s together, which the bars count "
             "as useful work.",
             phrase_span(loss->cost_ns).text);
    SAY_TRY(finding, "If its chunk size is small, raise that. Move calls such as "
                     "omp_get_thread_num() out of it.");
}

void explain_lock_contention(const struct loss *loss, struct finding *finding)
{
    const struct group_key *key = &loss->largest->key;
    bool is_ordered = strcmp(key->name, "ordered") == 0;
    if (strcmp(key->name, "lock") != 0)
        SAY_TITLE(finding, "Threads queue at %s %s construct", key->name[0] == 'c' ? "a" : "an",
                  key->name);
    SAY_WHERE(finding, "Only one thread at a time can be in the %s construct in %s.", key->name,
              phrase_construct(loss, false).text);
    SAY_COST(finding, "Threads together wait %s there.", phrase_wait_at(loss).text);
    FOR_EACH_GROUP (holder, loss->diagnosis->analysis->holders) {
        if (group_key_order(holder->key, key) != 0)
            continue;
        struct source_place held = holder_place(holder);
        if (place_order(&held, &key->place) == 0)
            break;
        if (!finding->entry)
            finding->cause_place = held;
        SAY_WHERE(finding, "It is mostly held in %s.", phrase_place(&held).text);
        break;
    }
    SAY_TRY(finding, "%s",
            is_ordered ? "Move work out of the ordered part."
                       : "Move work out of it, or let each thread update a copy of its own.");
}

static void say_tasks(const struct loss *loss, struct finding *finding)
{
    const struct team *team = loss->largest->subject;
    SAY_WHERE(finding, "Tasks from %s run for %s on average.", phrase_construct(loss, true).text,
              phrase_span(team->task_run_ns / team->tasks).text);
    say_overheads(loss, finding);
}

void explain_fine_tasks(const struct loss *loss, struct finding *finding)
{
    say_tasks(loss, finding);
    SAY_TRY(finding, "Make fewer and larger ones, with an earlier cut-off or a larger grainsize.");
}

void explain_few_tasks(const struct loss *loss, struct finding *finding)
{
    say_tasks(loss, finding);
    SAY_TRY(finding, "Make more and smaller ones that can run at once.");
}
