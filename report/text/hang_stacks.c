/* The call stacks of an incomplete job, as a tree in which a line holds the calls that some ranks
 * or threads have in common. */
#include "common/base/text.h"
#include "report/text/sections.h"

/* A long line keeps this many calls at its ends. */
enum { OUTER_CALLS = 2, INNER_CALLS = 6 };
enum { MOST_INDENT = 24, MOST_LEAD_COLUMNS = 44, PARAGRAPH_BYTES = 1500 };

enum tree_kind { OF_RANKS, OF_THREADS, OF_RANKS_THREADS };

/* A node that leads to a group that is shown. */
struct branch {
    const struct stack_node *node;
    struct branch *first_child, *last_child, *next;
    bool is_linked;
};

struct drawing {
    struct page *page;
    enum tree_kind kind;
    struct branch root;
    struct catalogue branches;
};

static void add_group(struct drawing *drawing, const struct stack_node *group)
{
    struct branch *child = catalogue_item(&drawing->branches, &(struct branch){.node = group});
    while (child && child->node && !child->is_linked) {
        const struct stack_node *caller = child->node->caller;
        struct branch *parent =
            caller ? catalogue_item(&drawing->branches, &(struct branch){.node = caller})
                   : &drawing->root;
        if (!parent)
            return;
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
        parent->last_child = child;
        child->is_linked = true;
        child = parent;
    }
}

static struct phrase phrase_members(enum tree_kind kind, const struct stack_members *members)
{
    struct rank_list ranks = members->ranks;
    if (kind == OF_THREADS)
        return number_list_phrase("thread", &members->numbers);
    if (!ranks.count)
        return phrase_count_of(members->threads,
                               kind == OF_RANKS ? "folded rank" : "folded thread");
    if (kind == OF_RANKS) {
        ranks.count += members->folded_threads;
        return rank_list_phrase(&ranks);
    }
    struct phrase threads = ranks.count == 1 && !members->folded_threads
                                ? number_list_phrase("thread", &members->numbers)
                                : phrase_count_of(members->threads, "thread");
    return phrase_format("%s of %s%s", threads.text, rank_list_phrase(&ranks).text,
                         members->folded_threads ? " and folded ones" : "");
}

/* The next on the same line, which has the same members. */
static const struct branch *continuation(const struct branch *branch)
{
    const struct branch *child = branch->first_child;
    return child && child->node->members.threads == branch->node->members.threads ? child : NULL;
}

static bool is_in_library(const struct stack_node *node)
{
    return node && node->function && node->function->is_library;
}

static bool can_be_entry(const struct stack_node *node)
{
    return node->function->name && node->function->origin != ORIGIN_INTERPRETER;
}

/* Of a library's calls, the one that the user made is shown, and those that tell branches apart. */
static bool is_folded(const struct branch *branch, const struct branch *first)
{
    const struct stack_node *node = branch->node;
    if (!is_in_library(node) || branch == first)
        return false;
    for (const struct stack_node *outer = node->caller; is_in_library(outer); outer = outer->caller)
        if (can_be_entry(outer))
            return true;
    return !can_be_entry(node);
}

struct line {
    struct page *page;
    char lead[MOST_LEAD_COLUMNS + 1];
    char text[PARAGRAPH_BYTES + 2 * sizeof(struct phrase)];
    bool has_begun;
};

static void flush_line(struct line *line)
{
    page_paragraph(line->page, line->lead, "%s", line->text);
    memset(line->lead, ' ', strlen(line->lead));
    line->text[0] = '\0';
}

static void add_to_line(struct line *line, const char *separator, const char *text)
{
    text_append(line->text, sizeof line->text, "%s", line->has_begun ? separator : "");
    if (strlen(line->text) > PARAGRAPH_BYTES)
        flush_line(line);
    text_append(line->text, sizeof line->text, "%s", text);
    line->has_begun = true;
}

static void begin_line(struct line *line, int indent, struct phrase members)
{
    if (text_append(line->lead, sizeof line->lead, "%*s%s: ", indent, "", members.text))
        return;
    fprintf(line->page->stream, "%*s%s:\n", indent, "", members.text);
    line->lead[0] = '\0';
    text_append(line->lead, sizeof line->lead, "%*s", indent + 4, "");
}

/* Returns the last branch on the line. */
static const struct branch *write_line(const struct drawing *drawing, const struct branch *first,
                                       int indent)
{
    bool shows_all = drawing->page->options.all_rows, has_gap = false;
    struct line line = {.page = drawing->page};
    begin_line(&line, indent, phrase_members(drawing->kind, &first->node->members));
    size_t calls = 0, passed = 0;
    for (const struct branch *branch = first; branch; branch = continuation(branch))
        calls += branch->node->function && !is_folded(branch, first);
    const struct branch *last = first;
    for (const struct branch *branch = first; branch; branch = continuation(branch)) {
        last = branch;
        if (!branch->node->function) {
            add_to_line(&line, ", ", phrase_group_activity(branch->node).text);
            break;
        }
        bool is_left_out = is_folded(branch, first);
        passed += !is_left_out;
        is_left_out |= passed > OUTER_CALLS && passed + INNER_CALLS <= calls;
        if (shows_all || !is_left_out)
            add_to_line(&line, " > ", phrase_stack_node(branch->node).text);
        else if (!has_gap)
            add_to_line(&line, " > ", "...");
        has_gap = is_left_out;
    }
    flush_line(&line);
    return last;
}

static void write_branches(const struct drawing *drawing, const struct branch *parent, int indent)
{
    for (const struct branch *child = parent->first_child; child; child = child->next)
        write_branches(drawing, write_line(drawing, child, indent),
                       indent < MOST_INDENT ? indent + 2 : indent);
}

static const struct stack_node *largest_group(const struct stack_tree *tree)
{
    const struct stack_node *largest = tree->groups[0];
    for (size_t index = 1; index < tree->count; index++)
        if (tree->groups[index]->activity != LAST_IDLE &&
            tree->groups[index]->members.threads > largest->members.threads)
            largest = tree->groups[index];
    return largest;
}

/* The first groups are shown, and the largest, which is what they differ from. */
static void write_tree(struct page *page, const char *title, const struct stack_tree *tree,
                       enum tree_kind kind, size_t most_groups)
{
    struct drawing drawing = {page, kind,
                              .branches = CATALOGUE_OF(struct branch, first_child, &page->arena)};
    const struct stack_node *largest = largest_group(tree);
    size_t room = page->options.all_rows ? tree->count : most_groups - 1;
    int64_t other_threads = 0, other_groups = 0;
    for (size_t index = 0; index < tree->count; index++) {
        const struct stack_node *group = tree->groups[index];
        if (group == largest || room) {
            add_group(&drawing, group);
            room -= group != largest;
        } else {
            other_threads += group->members.threads;
            other_groups++;
        }
    }
    catalogue_close(&drawing.branches, NULL);
    page_heading(page, title);
    write_branches(&drawing, &drawing.root, 2);
    if (other_groups)
        page_paragraph(
            page, "  ", "and %s with %s, which --all shows",
            phrase_count_of(other_threads, kind == OF_RANKS ? "more rank" : "more thread").text,
            phrase_count_of(other_groups, "other stack").text);
}

static bool has_any_stack(const struct stack_tree *tree)
{
    for (size_t index = 0; index < tree->count; index++)
        if (tree->groups[index]->caller)
            return true;
    return false;
}

static bool has_unseen(const struct stack_tree *tree)
{
    for (size_t index = 0; index < tree->count; index++)
        if (tree->groups[index]->activity == LAST_UNKNOWN)
            return true;
    return false;
}

void text_last_stacks(struct page *page, const struct analysis *analysis, size_t most_groups)
{
    const struct last_stacks *stacks = &analysis->last_stacks;
    if (!stacks->main.count)
        return;
    write_tree(page, "Call stacks", &stacks->main,
               analysis->job.row->ranks == 1 ? OF_THREADS : OF_RANKS, most_groups);
    if (has_unseen(&stacks->main) && !analysis->profile->sets[ROWS_SAMPLING].count)
        page_paragraph(page, "  ",
                       "With no samples, only a thread that sleeps or is inside MPI has a stack.");
    if (has_any_stack(&stacks->others))
        write_tree(page, "Call stacks of the other threads", &stacks->others, OF_RANKS_THREADS,
                   (most_groups + 1) / 2 + 1);
}
