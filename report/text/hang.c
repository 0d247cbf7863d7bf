/* Where the ranks of an incomplete job are, who waits for whom, and any cycle. */
#include "common/base/text.h"
#include "report/base/figures.h"
#include "report/base/rank_list.h"
#include "report/text/sections.h"

#include <stdlib.h>

enum { FIRST_SCREEN_LINES = 4, PAGE_LINES = 20, CYCLE_RANKS = 12 };

/* Ranks that one line describes. */
struct rank_group {
    const struct rank_position *first;
    struct rank_list ranks;
    int64_t least_ns, most_ns;
};

struct rank_groups {
    struct rank_group *items;
    size_t count;
};

typedef int rank_order(const struct rank_position *a, const struct rank_position *b);

/* The group of the rank's main thread, if that has a stack and no call in progress shows a line. */
static const struct stack_node *group_to_name(const struct rank_position *rank)
{
    if (!rank->stack || !rank->stack->group->caller)
        return NULL;
    return !rank->awaited || (rank->stack->row->is_old && !rank->place.file) ? rank->stack->group
                                                                             : NULL;
}

static int by_stack(const struct rank_position *a, const struct rank_position *b)
{
    const struct stack_node *left = group_to_name(a), *right = group_to_name(b);
    int order = figure_order(left ? (int64_t)left->number : UNKNOWN,
                             right ? (int64_t)right->number : UNKNOWN);
    if (!order)
        order = code_line_order(a->own.step ? a->own.step->line : a->caller,
                                b->own.step ? b->own.step->line : b->caller);
    return order ? order : code_function_order(a->own.entry, b->own.entry);
}

static int by_call(const struct rank_position *a, const struct rank_position *b)
{
    int order = figure_order(a->call != NULL, b->call != NULL);
    if (!order && !a->call)
        order = figure_order(a->before_init_ns > 0, b->before_init_ns > 0);
    if (!order)
        order = by_stack(a, b);
    if (order || !a->call)
        return order;
    order = name_order(a->call->stance, b->call->stance);
    if (!order)
        order = name_order(a->call->name, b->call->name);
    /* A library's own line is not shown. */
    return order || a->own.step ? order : place_order(&a->place, &b->place);
}

static int by_awaited(const struct rank_position *left, const struct rank_position *right)
{
    const struct awaited_ranks *a = left->awaited, *b = right->awaited;
    int order = figure_order((int64_t)a->count, (int64_t)b->count);
    for (size_t index = 0; !order && a != b && index < a->count; index++)
        order = figure_order(a->ranks[index], b->ranks[index]);
    if (!order)
        order =
            figure_order(2 * a->any_source + a->has_unnamed, 2 * b->any_source + b->has_unnamed);
    return order ? order : code_line_order(left->telling_line, right->telling_line);
}

static int by_group_and_rank(const void *left, const void *right, void *context)
{
    const struct rank_position *a = *(void *const *)left, *b = *(void *const *)right;
    int order = (*(rank_order **)context)(a, b);
    return order ? order : figure_order(a->rank, b->rank);
}

/* The odd ones out are the likely cause, so they come first. */
static int by_interest(const void *left, const void *right)
{
    const struct rank_group *a = left, *b = right;
    int order = figure_order(a->first->awaited != NULL, b->first->awaited != NULL);
    if (!order)
        order = figure_order(a->ranks.count, b->ranks.count);
    return order ? order : figure_order(a->first->rank, b->first->rank);
}

static bool names_a_partner(const struct rank_position *rank)
{
    return rank->awaited && (rank->awaited->count || rank->awaited->any_source);
}

static struct rank_groups gather(struct page *page, const struct hang_analysis *all,
                                 rank_order *order)
{
    const struct rank_position **ranks = arena_array(&page->arena, all->count, sizeof(void *));
    struct rank_groups groups = {arena_array(&page->arena, all->count, sizeof *groups.items), 0};
    size_t count = 0;
    if (!ranks || !groups.items)
        return groups;
    for (size_t index = 0; index < all->count; index++)
        if (order == by_call || names_a_partner(&all->ranks[index]))
            ranks[count++] = &all->ranks[index];
    qsort_r(ranks, count, sizeof(void *), by_group_and_rank, &order);
    struct rank_group *group = NULL;
    for (size_t index = 0; index < count; index++) {
        int64_t elapsed_ns =
            ranks[index]->call ? ranks[index]->call->elapsed_ns : ranks[index]->before_init_ns;
        if (!group || order(group->first, ranks[index]) != 0) {
            group = &groups.items[groups.count++];
            *group =
                (struct rank_group){ranks[index], .least_ns = elapsed_ns, .most_ns = elapsed_ns};
        }
        rank_list_add(&group->ranks, ranks[index]->rank);
        group->least_ns = (int64_t)figure_min(group->least_ns, elapsed_ns);
        group->most_ns = (int64_t)figure_max(group->most_ns, elapsed_ns);
    }
    qsort(groups.items, groups.count, sizeof *groups.items, by_interest);
    return groups;
}

static struct phrase phrase_duration(const struct rank_group *group)
{
    struct phrase least = phrase_time(group->least_ns), most = phrase_time(group->most_ns);
    if (group->most_ns == UNKNOWN)
        return (struct phrase){""};
    return strcmp(least.text, most.text) == 0 || group->least_ns == UNKNOWN
               ? phrase_format(" for %s", most.text)
               : phrase_format(" for %s to %s", least.text, most.text);
}

/* "; last seen in solve (flux.c:52), running", or nothing. */
static struct phrase phrase_last_seen(const struct rank_position *rank)
{
    const struct stack_node *group = group_to_name(rank);
    if (!group)
        return (struct phrase){""};
    const struct stack_node *own = group->caller;
    while (own->caller && own->function->is_library)
        own = own->caller;
    return phrase_format("; last seen in %s, %s", phrase_stack_node(own).text,
                         phrase_group_activity(group).text);
}

/* " in solve (flux.c:52)". A place with no line is left out where the stack says more. */
static struct phrase phrase_call_place(const struct rank_position *rank)
{
    if (rank->own.step)
        return phrase_format(" in %s", phrase_own_call(rank->own.entry, rank->own.step->line).text);
    if (!rank->place.file && group_to_name(rank))
        return (struct phrase){""};
    return phrase_format(" in %s", phrase_place(&rank->place).text);
}

static void write_place(struct page *page, const struct rank_group *group)
{
    const struct rank_position *first = group->first;
    struct phrase ranks = rank_list_phrase(&group->ranks), time = phrase_duration(group);
    struct phrase seen = phrase_last_seen(first);
    if (!first->call) {
        page_paragraph(page, "  ", "%s: %s%s%s", ranks.text,
                       first->before_init_ns > 0 ? "before MPI_Init" : "outside MPI", time.text,
                       seen.text);
        return;
    }
    struct phrase name = phrase_text(first->call->name), place = phrase_call_place(first);
    if (!first->awaited)
        page_paragraph(page, "  ", "%s: outside MPI%s, since %s%s%s", ranks.text, time.text,
                       name.text, place.text, seen.text);
    else
        page_paragraph(page, "  ", "%s: %s %s%s%s%s%s%s%s", ranks.text,
                       strcmp(first->call->stance, "polling") == 0 ? "polling with" : "inside",
                       name.text, time.text, place.text[0] ? "," : "", place.text,
                       first->caller ? ", called from " : "",
                       first->caller ? phrase_code_line(first->caller).text : "", seen.text);
}

static void write_wait(struct page *page, const struct rank_group *group)
{
    const struct awaited_ranks *awaited = group->first->awaited;
    const struct code_line *line = group->first->telling_line;
    struct rank_list partners = {0};
    for (size_t index = 0; index < awaited->count; index++)
        rank_list_add(&partners, awaited->ranks[index]);
    page_paragraph(page, "  ", "%s wait%s for %s%s%s%s%s%s", rank_list_phrase(&group->ranks).text,
                   group->ranks.count == 1 ? "s" : "",
                   awaited->count > 1 && !awaited->needs_all ? "some of " : "",
                   awaited->count ? rank_list_phrase(&partners).text : "",
                   !awaited->any_source ? ""
                   : awaited->count     ? ", or for any rank"
                                        : "any rank",
                   awaited->has_unnamed ? ", and perhaps others" : "", line ? ", in " : "",
                   line ? phrase_code_line(line).text : "");
}

static size_t cut_to(const struct page *page, size_t count, size_t limit)
{
    return page->options.all_rows ? count : min_u64(count, limit);
}

static void write_groups(struct page *page, const char *title, struct rank_groups groups,
                         size_t limit, void (*write)(struct page *, const struct rank_group *))
{
    size_t shown = cut_to(page, groups.count, limit);
    int64_t other_ranks = 0;
    if (shown)
        page_heading(page, title);
    for (size_t index = 0; index < groups.count; index++)
        if (index < shown)
            write(page, &groups.items[index]);
        else
            other_ranks += groups.items[index].ranks.count;
    if (other_ranks)
        page_paragraph(page, "  ", "and %s, which --all shows",
                       phrase_count_of(other_ranks, "more rank").text);
}

static void write_cycle(struct page *page, const struct wait_cycle *cycle)
{
    char path[512] = "";
    for (size_t index = 0; index < min_u64(cycle->count, CYCLE_RANKS); index++)
        text_append(path, sizeof path, "%s -> ", phrase_number(cycle->ranks[index]).text);
    if (cycle->count > CYCLE_RANKS)
        text_append(path, sizeof path, "%zu more -> ", cycle->count - CYCLE_RANKS);
    page_paragraph(page, "", "Cycle: %s%s, for %s.", path, phrase_number(cycle->ranks[0]).text,
                   phrase_time(cycle->elapsed_ns).text);
}

static void write_stuck(struct page *page, const struct hang_analysis *all, size_t limit)
{
    struct rank_list stuck = {0};
    for (size_t index = 0; index < all->count; index++)
        if (all->ranks[index].is_stuck)
            rank_list_add(&stuck, all->ranks[index].rank);
    if (!stuck.count)
        return;
    fputc('\n', page->stream);
    size_t shown = cut_to(page, all->cycle_count, limit);
    for (size_t index = 0; index < shown; index++)
        write_cycle(page, &all->cycles[index]);
    if (shown < all->cycle_count)
        page_paragraph(page, "", "And %s, which --all shows.",
                       phrase_count_of((int64_t)(all->cycle_count - shown), "more cycle").text);
    page_paragraph(page, "",
                   "This is a deadlock of %s, unless a long transfer is under way or another "
                   "thread ends a wait.",
                   rank_list_phrase(&stuck).text);
}

void text_hang(struct page *page, const struct analysis *analysis, size_t most_lines)
{
    const struct hang_analysis *all = &analysis->hang;
    bool uses_mpi = analysis->profile->sets[ROWS_LAST_CALLS].count > 0;
    for (size_t index = 0; index < all->count; index++)
        uses_mpi |= all->ranks[index].before_init_ns > 0;
    if (!all->ranks || !uses_mpi) {
        text_last_stacks(page, analysis, most_lines);
        return;
    }
    write_groups(page, "Where the ranks were last seen", gather(page, all, by_call), most_lines,
                 write_place);
    text_last_stacks(page, analysis, most_lines);
    write_groups(page, "Who waits for whom", gather(page, all, by_awaited), most_lines, write_wait);
    write_stuck(page, all, most_lines);
}

static void write_snapshot_ages(struct page *page, const struct job_summary *job, bool are_behind)
{
    struct rank_list ranks = {0};
    const struct rank_row *oldest = NULL;
    bool have_one_host = true;
    for (size_t index = 0; index < job->rank_count; index++) {
        const struct rank_row *row = job->ranks[index].row;
        if (row->snapshot_gap_s <= 0 || rank_is_behind(job, row) != are_behind)
            continue;
        rank_list_add(&ranks, row->rank);
        have_one_host &= row->host && (!oldest || row->host == oldest->host);
        oldest = oldest && rank_run_ns(oldest) <= rank_run_ns(row) ? oldest : row;
    }
    if (oldest)
        page_paragraph(
            page, "",
            "The last snapshot of %s%s%s is from %s into the run%s. The next was due "
            "within %s s.",
            job->folded_ranks ? "some ranks" : rank_list_phrase(&ranks).text,
            have_one_host ? " on " : "", have_one_host ? phrase_text(oldest->host).text : "",
            phrase_time(rank_run_ns(oldest)).text,
            are_behind ? phrase_format(", %s before the others' figures end",
                                       phrase_time(job->run_ns - rank_run_ns(oldest)).text)
                             .text
                       : "",
            phrase_count(oldest->snapshot_gap_s).text);
}

static void write_incomplete(struct page *page, const struct analysis *analysis, size_t most_lines)
{
    if (strcmp(analysis->job.row->end, END_INCOMPLETE) != 0)
        return;
    fputc('\n', page->stream);
    if (analysis->stretch.run) {
        page_paragraph(page, "", "INCOMPLETE: the whole run's report says where the job stopped.");
        return;
    }
    page_paragraph(page, "",
                   "INCOMPLETE: the job had not finished. The figures run to each rank's last sign "
                   "of life, and include the MPI calls then in progress.");
    write_snapshot_ages(page, &analysis->job, true);
    write_snapshot_ages(page, &analysis->job, false);
    text_hang(page, analysis, most_lines);
}

void text_incomplete(struct page *page, const struct analysis *analysis)
{
    write_incomplete(page, analysis, FIRST_SCREEN_LINES);
}

void text_incomplete_at_length(struct page *page, const struct analysis *analysis)
{
    write_incomplete(page, analysis, PAGE_LINES);
}
