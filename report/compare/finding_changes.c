#include "report/compare/finding_changes.h"

#include "common/base/text.h"
#include "report/base/figures.h"
#include "report/findings/findings.h"

#include <math.h>
#include <stdlib.h>

/* A loss that stays has changed if it is this many times as large, or as small. */
#define LEAST_FACTOR 1.25

/* Of the longer run. A smaller loss may be in both, and just under the least for a finding in one.
 */
#define LEAST_SURE_SHARE 0.05

/* One flaw has any of these kinds, by the call that happens to wait longest for it. */
static bool is_wait_for_rank(const struct finding *finding)
{
    return finding_is(finding, DELAY_KINDS);
}

/* A rebuild may move lines and folders. */
static bool in_one_function(const struct source_place *a, const struct source_place *b)
{
    return a->function && name_order(a->function, b->function) == 0 &&
           name_order(a->file ? text_base_name(a->file) : NULL,
                      b->file ? text_base_name(b->file) : NULL) == 0;
}

/* An older profile does not know what a late rank did. */
static bool activities_differ(const struct finding *a, const struct finding *b)
{
    const char *unknown = state_names[THREAD_UNKNOWN].name;
    return a->cause_activity && b->cause_activity && strcmp(a->cause_activity, unknown) != 0 &&
           strcmp(b->cause_activity, unknown) != 0 &&
           strcmp(a->cause_activity, b->cause_activity) != 0;
}

/* The same code may hold up another rank in another run. Where ranks take turns to be late, the
 * title names none. */
static bool causes_differ(const struct finding *a, const struct finding *b)
{
    bool name_other_ranks = a->cause_rank != UNKNOWN && b->cause_rank != UNKNOWN &&
                            a->cause_rank != b->cause_rank &&
                            strcmp(a->parts[PART_TITLE], b->parts[PART_TITLE]) != 0;
    return activities_differ(a, b) ||
           (name_other_ranks && !in_one_function(&a->cause_place, &b->cause_place));
}

enum likeness { UNLIKE, SAME_KIND, SAME_CAUSE, SAME_FUNCTION, SAME_LINE };

static enum likeness likeness_of(const struct finding *a, const struct finding *b)
{
    if (is_wait_for_rank(a) && is_wait_for_rank(b) ? causes_differ(a, b)
                                                   : strcmp(a->kind, b->kind) != 0)
        return UNLIKE;
    if (in_one_function(&a->place, &b->place))
        return a->place.line == b->place.line ? SAME_LINE : SAME_FUNCTION;
    if (in_one_function(&a->cause_place, &b->cause_place))
        return SAME_CAUSE;
    /* These are all of the job's time of one sort, wherever most of it lies. An older profile has a
     * library's place where a newer one has the user's. */
    return finding_is(a, "file_io blocked slowdown slow_startup slow_shutdown") || !a->place.file ||
                   !b->place.file
               ? SAME_KIND
               : UNLIKE;
}

static bool could_show(const struct run *run, const struct finding *finding)
{
    const struct analysis *analysis = run->analysis;
    /* Memory that grows in a job that finishes is no finding. */
    if (strcmp(finding->kind, "memory_growth") == 0)
        return analysis->timeline.bin_count && !run_has_ended(run);
    if (strcmp(finding->kind, "slowdown") == 0 && !analysis->timeline.bin_count)
        return false;
    if (finding_is(finding, "slow_startup slow_shutdown"))
        return run->command_ns != UNKNOWN &&
               (analysis->command.has_end || strcmp(finding->kind, "slow_startup") == 0);
    if (finding_is(finding, "hang deadlock dead_rank"))
        return run_has_ended(run) || analysis->hang.ranks;
    return !analysis->findings->withheld && run_has_ended(run);
}

static struct finding_side side_of(const struct run *run, const struct finding *finding)
{
    if (!finding)
        return (struct finding_side){NULL, UNKNOWN, UNKNOWN};
    return (struct finding_side){finding, per_run(run->analysis, finding->cost_ns),
                                 per_run(run->analysis, finding->gain_ns)};
}

static double loss_ns(const struct run *run, const struct finding_side *side)
{
    return (double)figure_max(side->cost_ns, 0) / fmax((double)run->threads, 1);
}

static struct finding_change change_of(const struct run *before, const struct finding *a,
                                       const struct run *after, const struct finding *b)
{
    struct finding_change change = {side_of(before, a), side_of(after, b), .fate = FINDING_SAME};
    double from_ns = loss_ns(before, &change.before), to_ns = loss_ns(after, &change.after);
    change.size_ns = fabs(to_ns - from_ns);
    if (a && b) {
        /* A job that was cut short has lost less only for that. */
        if (run_has_ended(before) && run_has_ended(after) &&
            fmax(from_ns, to_ns) >= LEAST_FACTOR * fmin(from_ns, to_ns) &&
            !runs_are_alike_in(before, after, change.size_ns))
            change.fate = to_ns > from_ns ? FINDING_LARGER : FINDING_SMALLER;
    } else if (!could_show(a ? after : before, a ? a : b)) {
        change.fate = FINDING_UNKNOWN;
    } else {
        change.fate = a ? FINDING_GONE : FINDING_NEW;
        change.within_noise =
            (a ? a : b)->cost_ns != UNKNOWN &&
            change.size_ns < LEAST_SURE_SHARE * (double)figure_max(before->wall_ns, after->wall_ns);
    }
    return change;
}

static bool is_sure(const struct finding_change *change)
{
    return change->fate < FINDING_SAME && !change->within_noise;
}

static int largest_first(const void *left, const void *right)
{
    const struct finding_change *a = left, *b = right;
    int order = is_sure(b) - is_sure(a);
    if (!order)
        order = (a->size_ns < b->size_ns) - (a->size_ns > b->size_ns);
    return order ? order : strcmp(finding_change_latest(a)->text, finding_change_latest(b)->text);
}

struct finding_changes finding_changes_of(const struct run *before, const struct run *after,
                                          struct arena *arena)
{
    const struct findings *a = before->analysis->findings, *b = after->analysis->findings;
    struct finding_changes changes = {0};
    const struct finding **partners = arena_array(arena, b->count, sizeof(void *));
    bool *is_matched = arena_array(arena, a->count, sizeof *is_matched);
    if (!partners || !is_matched)
        return changes;
    for (enum likeness least = SAME_LINE; least > UNLIKE; least--)
        for (size_t later = 0; later < b->count; later++)
            for (size_t earlier = 0; earlier < a->count && !partners[later]; earlier++)
                if (!is_matched[earlier] &&
                    likeness_of(&a->items[earlier], &b->items[later]) >= least) {
                    partners[later] = &a->items[earlier];
                    is_matched[earlier] = true;
                }
    for (size_t index = 0; index < b->count; index++)
        ARENA_APPEND(arena, changes.items, changes.count,
                     change_of(before, partners[index], after, &b->items[index]));
    for (size_t index = 0; index < a->count; index++)
        if (!is_matched[index])
            ARENA_APPEND(arena, changes.items, changes.count,
                         change_of(before, &a->items[index], after, NULL));
    if (changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, largest_first);
    return changes;
}
