#include "report/findings/hang.h"

#include "report/findings/diagnosis.h"

#include <ctype.h>

/* A wait is a hang if it takes this long, and many times as long as the usual one at its line. */
#define LEAST_NS 0.2e9
#define LEAST_SHARE 0.1
#define TIMES_USUAL 5

struct waiters {
    struct rank_list ranks;
    const struct rank_position *longest;
    double sum_ns;
    bool *is_awaited; /* by position */
};

static double elapsed_ns(const struct rank_position *rank)
{
    return rank->call ? (double)figure_max(rank->call->elapsed_ns, 0) : 0;
}

static double unseen_ns(const struct analysis *run, const struct rank_position *rank)
{
    return rank_unseen_ns(run, run->job.ranks[rank - run->hang.ranks].row);
}

/* The site's figures include the call that is in progress. */
static bool is_usual(const struct analysis *run, const struct rank_position *rank)
{
    const struct last_call_row *call = rank->call;
    double ns = -elapsed_ns(rank), calls = -1;
    const struct call_summaries *sites = &run->sites;
    for (const struct call_summary *site = sites->items; site < sites->items + sites->count; site++)
        for (size_t index = 0; site->key->name == call->name && index < site->rows->count;
             index++) {
            const struct mpi_call_row *row = site->rows->members[index].row;
            if (row->rank == call->rank && row->module == call->module &&
                row->offset == call->offset) {
                ns += (double)row->time_ns;
                calls += (double)row->calls;
            }
        }
    return calls > 0 && elapsed_ns(rank) < TIMES_USUAL * ns / calls;
}

static struct waiters find_waiters(const struct analysis *run, const struct stall *stall,
                                   struct arena *arena)
{
    const struct hang_analysis *all = &run->hang;
    struct waiters waiters = {.is_awaited = arena_array(arena, all->count, sizeof(bool))};
    const struct awaited_ranks *last = NULL;
    for (size_t at = 0; waiters.is_awaited && at < all->count; at++) {
        const struct rank_position *rank = &all->ranks[at];
        if (!rank->awaited || !last_call_is_waiting(run, rank->call) ||
            elapsed_ns(rank) < stall->ns / 2)
            continue;
        rank_list_add(&waiters.ranks, rank->rank);
        waiters.sum_ns += elapsed_ns(rank);
        if (!waiters.longest || elapsed_ns(rank) > elapsed_ns(waiters.longest))
            waiters.longest = rank;
        for (size_t index = 0; rank->awaited != last && index < rank->awaited->count; index++) {
            const struct load *load = loads_find(&run->loads, rank->awaited->ranks[index]);
            if (load)
                waiters.is_awaited[load - run->loads.items] = true;
        }
        last = rank->awaited;
    }
    return waiters;
}

static bool has_aborted(const struct rank_position *rank)
{
    return rank->call && strcmp(rank->call->name, "MPI_Abort") == 0;
}

/* A rank stays in MPI_Abort while the job's last snapshots are written. */
static double gone_ns(const struct analysis *run, const struct rank_position *rank)
{
    return unseen_ns(run, rank) + (has_aborted(rank) ? elapsed_ns(rank) : 0);
}

/* It was making calls until it was last seen, and the others were seen for longer. */
static bool has_died(const struct analysis *run, const struct rank_position *rank)
{
    if (has_aborted(rank))
        return gone_ns(run, rank) >= LEAST_NS;
    bool ran_on = run->job.ranks[rank - run->hang.ranks].row->snapshot_gap_s > 0;
    return !ran_on && unseen_ns(run, rank) >= fmax(LEAST_NS, elapsed_ns(rank)) &&
           !(rank->call && strcmp(rank->call->name, "MPI_Finalize") == 0);
}

static const struct rank_position *first_to_die(const struct analysis *run)
{
    const struct rank_position *first = NULL;
    for (size_t at = 0; at < run->hang.count; at++) {
        const struct rank_position *rank = &run->hang.ranks[at];
        if (has_died(run, rank) && (!first || gone_ns(run, rank) > gone_ns(run, first)))
            first = rank;
    }
    return first;
}

/* Of the awaited ranks that do not wait themselves, the one that has been away longest. */
static const struct rank_position *
find_absent(const struct analysis *run, const struct waiters *waiters, struct rank_list *absent)
{
    const struct rank_position *longest = NULL;
    for (size_t at = 0; at < run->hang.count; at++) {
        const struct rank_position *rank = &run->hang.ranks[at];
        if (!waiters->is_awaited[at] || rank->awaited)
            continue;
        rank_list_add(absent, rank->rank);
        longest = longest && elapsed_ns(longest) >= elapsed_ns(rank) ? longest : rank;
    }
    return longest;
}

static struct phrase capitalized(struct phrase phrase)
{
    phrase.text[0] = (char)toupper((unsigned char)phrase.text[0]);
    return phrase;
}

static struct route route_to_call(const struct rank_position *rank)
{
    if (rank->own.step)
        return (struct route){code_line_place(rank->own.step->line), .entry = rank->own.entry};
    return (struct route){rank->place, .caller = rank->telling_line};
}

/* Goes on with " was last seen in solve (cg.c:52), running", and makes that the cause. */
static void say_last_seen(const struct last_stack *stack, struct finding *finding)
{
    static const char *const activities[LAST_ACTIVITY_COUNT] = {
        [LAST_COMPUTE] = ACTIVITY_COMPUTE, [LAST_MPI] = "mpi", [LAST_POLLING] = "mpi",
        [LAST_BLOCKED] = "blocked",        [LAST_IO] = "io",
    };
    const struct stack_node *own = stack ? stack->group->caller : NULL;
    finding->cause_place = finding->cause_caller = UNKNOWN_PLACE;
    finding->cause_entry = NULL;
    finding->cause_activity = stack && activities[stack->activity]
                                  ? activities[stack->activity]
                                  : state_names[THREAD_UNKNOWN].name;
    if (!own) {
        SAY(finding, " left no call stack.");
        return;
    }
    while (own->caller && own->function->is_library)
        own = own->caller;
    if (own->line || own->first_line)
        cause_is_in(finding, own->line ? own->line : own->first_line, NULL);
    finding->cause_thread = stack->row->thread;
    SAY(finding, " was last seen in %s, %s.", phrase_stack_node(own).text,
        phrase_group_activity(stack->group).text);
}

static void say_waiters(const struct waiters *waiters, struct finding *finding)
{
    const struct rank_position *longest = waiters->longest;
    struct route route = route_to_call(longest);
    cause_is_at(finding, &route);
    place_at_cause(finding);
    bool are_several = waiters->ranks.count > 1;
    SAY_COST(finding, "%s had waited %s%s %s %s, which had not returned.",
             capitalized(rank_list_phrase(&waiters->ranks)).text, are_several ? "up to " : "",
             phrase_span(elapsed_ns(longest)).text, are_several ? "each, the longest in" : "in",
             phrase_route(longest->call->name, &route, false).text);
}

static void explain_deadlock(const struct analysis *run, struct finding *finding)
{
    enum { NAMED_RANKS = 2 };
    const struct wait_cycle *cycle = run->hang.cycles;
    finding->kind = "deadlock";
    finding->cause_activity = state_names[THREAD_MPI].name;
    SAY_TITLE(finding, "The ranks are in a deadlock");
    for (size_t index = 0; index < min_u64(cycle->count, NAMED_RANKS); index++) {
        const struct rank_position *rank =
            &run->hang.ranks[loads_find(&run->loads, cycle->ranks[index]) - run->loads.items];
        struct route route = route_to_call(rank);
        SAY_WHERE(finding, "Rank %s waits for rank %s in %s.", phrase_number(rank->rank).text,
                  phrase_number(cycle->ranks[(index + 1) % cycle->count]).text,
                  phrase_route(rank->call->name, &route, false).text);
    }
    if (cycle->count > NAMED_RANKS)
        SAY_WHERE(finding, "The cycle has %s.",
                  phrase_count_of((int64_t)cycle->count, "rank").text);
    SAY_TRY(finding,
            "Make the ranks reach these calls in an order that matches, with the same tags "
            "and communicators.");
}

static void explain_death(const struct analysis *run, const struct rank_position *dead,
                          struct finding *finding)
{
    finding->kind = KIND_DEAD_RANK;
    finding->cause_rank = dead->rank;
    if (has_aborted(dead))
        SAY_TITLE(finding, "Rank %s called MPI_Abort", phrase_number(dead->rank).text);
    else
        SAY_TITLE(finding, "Rank %s was the first to end, %s before the last",
                  phrase_number(dead->rank).text, phrase_span(unseen_ns(run, dead)).text);
    SAY_WHERE(finding, "It");
    say_last_seen(dead->stack, finding);
    SAY_TRY(finding, "Look in the job's output and the system's log for why it ended.");
    /* Without the monitor, only calls and samples are signs of life. */
    if (!state_is_in(THREAD_BLOCKED, run->job.measured_states))
        SAY_NOTE(finding, "In this profile, a rank that fell asleep would look the same.");
}

static const char *advice_for(const struct finding *finding)
{
    if (strcmp(finding->cause_activity, "blocked") == 0)
        return "Find out what it sleeps for.";
    if (strcmp(finding->cause_activity, "io") == 0)
        return "Check the file system. If that I/O is only long, give the job more time.";
    return "Look there for a loop that does not end. If that work is only long, share it out.";
}

/* It was last seen as the waits began, and so may have just died. */
static bool awaited_has_gone(const struct analysis *run, const struct waiters *waiters,
                             const struct stall *stall)
{
    const struct rank_position *absent = find_absent(run, waiters, &(struct rank_list){0});
    return absent && unseen_ns(run, absent) > stall->ns / 2;
}

static void explain_absence(const struct analysis *run, const struct waiters *waiters,
                            bool is_of_all, struct finding *finding)
{
    struct rank_list ranks = {0};
    const struct rank_position *absent = find_absent(run, waiters, &ranks);
    if (!absent) {
        finding->cause_activity = state_names[THREAD_UNKNOWN].name;
        SAY_TITLE(finding, "An MPI call had not returned");
        SAY_TRY(finding, "%s",
                run->job.present_ranks < run->job.row->ranks
                    ? "Recover the missing ranks too, to see whom it waits for."
                    : "Check that some rank makes the call that matches it.");
        return;
    }
    finding->cause_rank = absent->rank;
    SAY_TITLE(finding, "%s was left waiting for %s", is_of_all ? "The job" : "Part of the job",
              rank_list_phrase(&ranks).text);
    SAY_WHERE(finding, "Rank %s", phrase_number(absent->rank).text);
    say_last_seen(absent->stack, finding);
    SAY_TRY(finding, "%s",
            elapsed_ns(absent) < elapsed_ns(waiters->longest) / 4
                ? "It went on with other MPI calls, so check that it is meant to come that late."
                : advice_for(finding));
}

/* The first thread of a team that does not wait in OpenMP, on a rank where another does. */
static const struct last_stack *awaited_thread(const struct last_stacks *stacks)
{
    for (size_t first = 0, end = 0; first < stacks->count; first = end) {
        const struct last_stack *working = NULL;
        bool any_waits = false;
        for (;
             end < stacks->count && stacks->items[end].row->rank == stacks->items[first].row->rank;
             end++) {
            const struct last_stack *stack = &stacks->items[end];
            any_waits |= stack->activity == LAST_OPENMP;
            if (!working && stack->activity != LAST_OPENMP && stack->activity != LAST_IDLE)
                working = stack;
        }
        if (any_waits && working)
            return working;
    }
    return NULL;
}

static void explain_team(const struct analysis *run, const struct stall *stall,
                         struct finding *finding)
{
    const struct last_stack *late = awaited_thread(&run->last_stacks);
    const struct phase *last = &run->phases.items[run->phases.count - 1];
    finding->cost_ns = last->sum.state_ns[THREAD_OPENMP_WAIT];
    finding->cause_activity = state_names[THREAD_UNKNOWN].name;
    SAY_TITLE(finding, "OpenMP threads were still waiting at the end");
    SAY_COST(finding, "The job made no step in its last %s.", phrase_span(stall->ns).text);
    if (!late) {
        SAY_TRY(finding, "Look in the call stacks for locks or barriers in an order that differs.");
        return;
    }
    finding->cause_rank = late->row->rank == OTHER_RANKS ? UNKNOWN : late->row->rank;
    SAY_WHERE(finding, "Thread %s", phrase_number(late->row->thread).text);
    if (run->job.row->ranks > 1)
        SAY(finding, " of rank %s", phrase_rank(late->row->rank).text);
    say_last_seen(late, finding);
    place_at_cause(finding);
    SAY_TRY(finding, "%s", advice_for(finding));
}

bool find_hang(const struct analysis *run, const struct stall *stall, struct finding *finding,
               struct arena *arena)
{
    bool is_long = stall->ns >= LEAST_SHARE * (double)run->job.run_ns;
    if (stall->ns < LEAST_NS)
        return false;
    *finding = finding_without_gain("hang", "high");
    finding->from_ns = stall->from_ns;
    finding->to_ns = (int64_t)figure_min(stall->from_ns + figure_of(stall->ns), INT64_MAX);
    if (stall->is_in_teams) {
        explain_team(run, stall, finding);
        return is_long;
    }
    struct waiters waiters = find_waiters(run, stall, arena);
    const struct rank_position *dead = first_to_die(run);
    if (!waiters.longest || (!dead && is_usual(run, waiters.longest)))
        return false;
    /* An old snapshot does not show where a rank was while the others waited. */
    if (!dead && !run->hang.cycle_count &&
        (run->job.ages_differ || awaited_has_gone(run, &waiters, stall)))
        return false;
    finding->cost_ns = figure_of(waiters.sum_ns);
    say_waiters(&waiters, finding);
    if (run->hang.cycle_count && !dead)
        explain_deadlock(run, finding);
    else if (dead)
        explain_death(run, dead, finding);
    else
        explain_absence(run, &waiters, stall->is_of_all, finding);
    return is_long || dead || run->hang.cycle_count;
}
