#include "report/findings/unfinished.h"

#include "common/profile/registry.h"
#include "report/analysis/time/stretch.h"
#include "report/base/figures.h"
#include "report/findings/hang.h"
#include "report/findings/memory_growth.h"
#include "report/findings/wording.h"

/* Less of a run than this shows nothing about its steps. */
enum { LEAST_PART_NS = 50 * 1000 * 1000 };

static bool is_large(double ns, wide_int whole_ns)
{
    return ns >= (double)whole_ns * LEAST_FINDING_PERCENT / 100;
}

/* A rank that waits for one that has hung or died would be taken for slow, and that one for busy.
 * Where other ranks go on for long, their flaws matter more, and no wait is looked into. */
static bool must_cut(const struct analysis *run, const struct stall *stall)
{
    const struct job_summary *job = &run->job;
    if (job->ages_differ && run->timeline.bin_count)
        return true;
    bool hides_waits = run->mpi_wait_ns == UNKNOWN &&
                       is_large((double)job->time.state_ns[THREAD_MPI], job->time.measured_ns);
    if (!is_large(stall->ns, job->run_ns))
        return stall->ns > 0 && hides_waits && run->timeline.bin_count;
    return stall->is_of_all || stall->ns <= (double)job->run_ns / 4;
}

static const char *keep_text(const char *text, struct arena *arena)
{
    return text ? arena_copy_text(arena, text) : NULL;
}

static void keep_place(struct source_place *place, struct arena *arena)
{
    const char **texts[] = {&place->function, &place->file, &place->module, &place->module_name,
                            &place->under};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = keep_text(*texts[index], arena);
}

/* Their names are those of a profile that is about to be released. */
static void keep_names(struct findings *findings, struct arena *arena)
{
    for (size_t index = 0; index < findings->count; index++) {
        struct finding *finding = &findings->items[index];
        keep_place(&finding->place, arena);
        keep_place(&finding->caller, arena);
        keep_place(&finding->cause_place, arena);
        keep_place(&finding->cause_caller, arena);
        finding->entry = keep_text(finding->entry, arena);
        finding->cause_entry = keep_text(finding->cause_entry, arena);
    }
}

void findings_insert(struct findings *findings, size_t at, const struct finding *finding,
                     struct arena *arena)
{
    struct finding *items = arena_array(arena, findings->count + 1, sizeof *items);
    if (!items)
        return;
    for (size_t index = 0; index < findings->count; index++)
        items[index + (index >= at)] = findings->items[index];
    items[at] = *finding;
    findings->items = items;
    findings->count++;
}

/* No stretch has the time before the run. */
static void add_startup(struct findings *findings, const struct findings *of_whole,
                        struct arena *arena)
{
    for (size_t index = 0; index < of_whole->count; index++) {
        const struct finding *startup = &of_whole->items[index];
        if (strcmp(startup->kind, "slow_startup") != 0)
            continue;
        size_t at = 0;
        while (at < findings->count && findings->items[at].gain_ns > startup->gain_ns)
            at++;
        findings_insert(findings, at, startup, arena);
    }
}

static struct findings find_in_span(const struct analysis *run, struct span span,
                                    find_function *find, struct arena *arena)
{
    /* Only the whole run has the time with no core in MPI, which shows a busy host. */
    struct analysis whole = *run;
    struct findings of_whole = run->findings ? *run->findings : find(run, arena);
    whole.findings = &of_whole;
    struct chosen_stretch stretch = {span, span, .run = &whole};
    struct findings findings = {0};
    struct analysis analysis;
    struct profile part;
    profile_init(&part);
    stretch_copy(&part, &stretch);
    if (part.out_of_memory || !stretch_analyse(&analysis, &part, &stretch)) {
        arena->out_of_memory = true;
    } else {
        findings = find(&analysis, arena);
        keep_names(&findings, arena);
        analysis_release(&analysis);
        if (!run->findings)
            add_startup(&findings, &of_whole, arena);
    }
    profile_release(&part);
    return findings;
}

/* In whole coarse bins, as `--to` would take them. */
static struct findings find_before(const struct analysis *analysis, const struct stall *stall,
                                   find_function *find, struct arena *arena)
{
    const struct analysis *run = analysis->stretch.run ? analysis->stretch.run : analysis;
    const struct timeline *timeline = &run->timeline;
    struct span span = {analysis->stretch.run ? analysis->stretch.places_span.from_ns : 0, 0};
    if (timeline->bin_count)
        span.to_ns = stall->from_ns / coarse_bin_ns(timeline) * coarse_bin_ns(timeline);
    if (span.to_ns - span.from_ns < LEAST_PART_NS ||
        states_sum_ns(span_sum(timeline, timeline->total, span).state_ns, ALL_STATES) == 0)
        return (struct findings){
            .withheld = "Too little is known of the time before the job stalled to look for causes "
                        "of slowness."};
    struct findings findings = find_in_span(run, span, find, arena);
    struct phrase to = phrase_moment(timeline, span.to_ns);
    char scope[512] = "";
    text_append(scope, sizeof scope,
                "Causes of slowness were looked for only up to %s s, %s%s "
                "For that part's tables, add --to %s.%s%s",
                to.text,
                run->job.ages_differ ? "as far as every rank is known"
                                     : "before the last waits began",
                findings.count ? "." : ", and none was found.", to.text,
                findings.withheld ? " " : "", findings.withheld ? findings.withheld : "");
    findings.withheld = arena_copy_text(arena, scope);
    return findings;
}

struct findings findings_of_unfinished(const struct analysis *analysis, find_function *find,
                                       struct arena *arena)
{
    const struct analysis *run = analysis->stretch.run ? analysis->stretch.run : analysis;
    struct stall stall = stall_find(run);
    bool is_before = analysis->stretch.run && analysis->stretch.places_span.to_ns <= stall.from_ns;
    struct findings findings = !is_before && must_cut(run, &stall)
                                   ? find_before(analysis, &stall, find, arena)
                                   : find(analysis, arena);
    if (analysis->stretch.run)
        return findings;
    struct finding hang, growth;
    bool hangs = find_hang(run, &stall, &hang, arena);
    if (hangs) {
        finding_finish(&hang, "");
        findings_insert(&findings, 0, &hang, arena);
    }
    /* A rank that dies as its memory grows has most likely run out of it. */
    int64_t dead_rank = hangs && strcmp(hang.kind, KIND_DEAD_RANK) == 0 ? hang.cause_rank : UNKNOWN;
    if (find_memory_growth(run, dead_rank, &growth)) {
        finding_finish(&growth, "");
        findings_insert(&findings,
                        hangs && (dead_rank == UNKNOWN || growth.cause_rank != dead_rank), &growth,
                        arena);
    }
    return findings;
}

void finding_limit_to_known(const struct analysis *analysis, struct finding *finding)
{
    const struct job_summary *job = &analysis->job;
    finding->is_so_far = !job_has_ended(job);
    if (job->present_ranks == job->row->ranks)
        return;
    finding->gain_is_limit = true;
    SAY_NOTE(finding, "The figures are of only %s of the %s.",
             phrase_count(job->present_ranks).text, phrase_count_of(job->row->ranks, "rank").text);
}
