#include "report/findings/joins.h"

#include "report/findings/activity.h"

/* Returns whether `kept` takes the other in, and then says so in it. */
typedef bool join(const struct diagnosis *diagnosis, struct finding *kept,
                  const struct finding *other);

/* One call of a library is one thing for the user to change, whatever MPI does under it. But a late
 * rank is a cause that must not hide behind an overhead. */
static bool join_library_calls(const struct diagnosis *diagnosis, struct finding *kept,
                               const struct finding *other)
{
    (void)diagnosis;
    static const char kinds[] = DELAY_KINDS " tiny_messages busy_polling";
    if (kept > other || !kept->entry || name_order(kept->entry, other->entry) != 0 ||
        place_order(&kept->place, &other->place) != 0 || !finding_is(kept, kinds) ||
        !finding_is(other, kinds) || finding_is(other, DELAY_KINDS) > finding_is(kept, DELAY_KINDS))
        return false;
    SAY_COST(kept, "%s under that call cost another %s, summed over ranks.",
             finding_is(other, "tiny_messages")  ? "Tiny messages"
             : finding_is(other, "busy_polling") ? "Polls"
                                                 : "Other waits",
             phrase_time(other->cost_ns).text);
    return true;
}

static bool join_waits_for_no_core(const struct diagnosis *diagnosis, struct finding *kept,
                                   const struct finding *other)
{
    (void)diagnosis;
    return finding_is(kept, LACK_OF_CORES_KINDS) && !finding_is(other, LACK_OF_CORES_KINDS) &&
           cause_is(other, THREAD_CPU_WAIT) && !finding_is(other, "slowdown") &&
           kept->cost_ns >= other->cost_ns / 2;
}

static bool blame_the_same(const struct finding *a, const struct finding *b,
                           enum thread_state state)
{
    return a->cause_rank != UNKNOWN && a->cause_rank == b->cause_rank && cause_is(a, state) &&
           cause_is(b, state) && a->cause_place.function &&
           (name_order(a->cause_place.function, b->cause_place.function) == 0 ||
            name_order(a->cause_place.function, b->cause_host) == 0 ||
            name_order(a->cause_host, b->cause_place.function) == 0);
}

/* Work that falls to one thread of one rank holds up that rank's team, and the other ranks. */
static bool join_team_and_ranks(const struct diagnosis *diagnosis, struct finding *kept,
                                const struct finding *other)
{
    const struct load *load = loads_find(diagnosis->loads, kept->cause_rank);
    if (!finding_is(kept, DELAY_KINDS) || !finding_is(other, "openmp_imbalance serial_code") ||
        !load || kept->cause_thread != UNKNOWN || other->cause_thread == UNKNOWN ||
        !blame_the_same(kept, other, THREAD_USEFUL) ||
        (double)other->gain_ns * load->threads < 0.6 * (double)other->cost_ns)
        return false;
    /* Once the ranks have shared the work, each team has only its part to share. */
    double ranks = (double)diagnosis->analysis->job.present_ranks;
    kept->gain_ns += figure_of((double)other->gain_ns / ranks);
    kept->cause_thread = other->cause_thread;
    kept->parts[PART_TITLE][0] = kept->parts[PART_ADVICE][0] = '\0';
    SAY_TITLE(kept, "Thread %s of rank %s has more work than all others",
              phrase_number(kept->cause_thread).text, phrase_number(kept->cause_rank).text);
    SAY_COST(kept, "%s", other->parts[PART_COST]);
    SAY_TRY(kept, "Share that work evenly among the ranks, and among each rank's threads.");
    return true;
}

/* Waits that begin with a slowdown end with it too. */
static bool join_slowdown_and_waits(const struct diagnosis *diagnosis, struct finding *kept,
                                    const struct finding *other)
{
    int64_t slack_ns = (kept->to_ns - kept->from_ns) / 10;
    (void)diagnosis;
    if (!finding_is(kept, "slowdown") || !finding_is(other, DELAY_KINDS) ||
        !(blame_the_same(kept, other, THREAD_USEFUL) ||
          blame_the_same(kept, other, THREAD_BLOCKED)) ||
        other->from_ns == UNKNOWN || other->from_ns < kept->from_ns - slack_ns ||
        other->to_ns > kept->to_ns + slack_ns)
        return false;
    SAY_COST(kept, "%s", other->parts[PART_COST]);
    return true;
}

static bool say_the_same(const struct finding *a, const struct finding *b, enum finding_part part)
{
    return strcmp(a->parts[part], b->parts[part]) == 0;
}

/* One setting most often limits the threads of all such regions. */
static bool join_narrow_teams(const struct diagnosis *diagnosis, struct finding *kept,
                              const struct finding *other)
{
    (void)diagnosis;
    if (kept > other || strcmp(kept->parts[PART_TITLE], NARROW_TEAM_TITLE) != 0 ||
        !say_the_same(kept, other, PART_TITLE) || kept->cause_rank != other->cause_rank)
        return false;
    kept->gain_ns += other->gain_ns;
    SAY_COST(kept, "Another %s of it is at %s.", phrase_time(other->cost_ns).text,
             phrase_place(&other->place).text);
    return true;
}

/* A rank that is no busier in all may be late at several sites, for the same code. */
static bool join_waits_for_same_code(const struct diagnosis *diagnosis, struct finding *kept,
                                     const struct finding *other)
{
    (void)diagnosis;
    if (kept > other || !finding_is(kept, DELAY_KINDS) || !finding_is(other, DELAY_KINDS) ||
        !cause_is(kept, THREAD_USEFUL) || kept->cause_rank != other->cause_rank ||
        !say_the_same(kept, other, PART_WHERE) || !say_the_same(kept, other, PART_ADVICE))
        return false;
    kept->gain_ns += other->gain_ns;
    kept->from_ns = kept->to_ns = UNKNOWN;
    SAY_COST(kept, "%s", other->parts[PART_COST]);
    return true;
}

/* Pickling on one rank makes the others wait. */
static bool join_pickling_and_waits(const struct diagnosis *diagnosis, struct finding *kept,
                                    const struct finding *other)
{
    (void)diagnosis;
    if (!finding_is(kept, "pickling") || !finding_is(other, DELAY_KINDS) ||
        place_order(&kept->place, &other->cause_place) != 0)
        return false;
    SAY_COST(kept, "%s", other->parts[PART_COST]);
    return true;
}

/* A thread that does not get a library's lock at once sleeps for it. */
static bool join_lock_and_sleep(const struct diagnosis *diagnosis, struct finding *kept,
                                const struct finding *other)
{
    (void)diagnosis;
    if (!finding_is(kept, "lock_contention") || !kept->entry || !finding_is(other, "blocked") ||
        !kept->place.file || place_order(&kept->place, &other->place) != 0)
        return false;
    kept->gain_ns = figure_min(kept->gain_ns + other->gain_ns, kept->whole_ns);
    SAY_COST(kept, "%s", other->parts[PART_COST]);
    return true;
}

size_t findings_join(const struct diagnosis *diagnosis, struct finding *items, size_t count)
{
    static join *const joins[] = {join_waits_for_no_core,  join_library_calls,
                                  join_team_and_ranks,     join_slowdown_and_waits,
                                  join_narrow_teams,       join_waits_for_same_code,
                                  join_pickling_and_waits, join_lock_and_sleep};
    for (size_t index = 0; count && index < COUNT_OF(joins); index++)
        for (struct finding *kept = items; kept < items + count; kept++)
            for (struct finding *other = items; kept->kind && other < items + count; other++) {
                if (other == kept || !other->kind || !joins[index](diagnosis, kept, other))
                    continue;
                figure_add(&kept->cost_ns, other->cost_ns);
                if (!finding_is(kept, "slowdown"))
                    kept->severity = severity_of(diagnosis, (double)kept->cost_ns);
                other->kind = NULL;
            }
    size_t left = 0;
    for (size_t index = 0; index < count; index++)
        if (items[index].kind)
            items[left++] = items[index];
    return left;
}
