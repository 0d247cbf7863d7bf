#include "report/analysis/last_stacks.h"

#include "report/analysis/own_code.h"
#include "report/base/figures.h"

#include <stdlib.h>

struct naming {
    const char *name, *words;
};

#define NAMING(constant, name, words) {name, words},
static const struct naming activities[] = {LAST_ACTIVITIES(NAMING)};
static const struct naming reasons[] = {SLEEP_REASONS(NAMING)};

static enum last_activity activity_named(const char *name)
{
    for (int activity = 0; activity < LAST_ACTIVITY_COUNT; activity++)
        if (strcmp(activities[activity].name, name) == 0)
            return activity;
    return LAST_UNKNOWN;
}

static const struct stack_frames *frames_of(struct catalogue *known, const struct call_path *path)
{
    struct stack_frames *frames = catalogue_item(known, &(struct stack_frames){.path = path});
    if (!frames || frames->count)
        return frames;
    for (const struct call_path *step = path; step; step = step->caller) {
        frames->is_whole = step->line->function->module != NULL;
        if (frames->is_whole || step->caller)
            ARENA_APPEND(known->arena, frames->lines, frames->count, step->line);
    }
    return frames;
}

static void add_member(struct stack_members *members, const struct last_stack_row *row)
{
    if (row->rank == OTHER_RANKS) {
        int64_t folded = (int64_t)figure_min(figure_max(row->folded, 1), OTHER_RANKS);
        members->folded_threads += folded;
        members->threads += folded;
        return;
    }
    if (!members->ranks.count || row->rank != members->last_rank)
        rank_list_add(&members->ranks, row->rank);
    if (members->ranks.count == 1)
        rank_list_add(&members->numbers, row->thread);
    members->last_rank = row->rank;
    members->threads++;
}

static struct stack_node *add_call(struct catalogue *nodes, const struct stack_node *caller,
                                   const struct code_line *line, bool takes_any_line,
                                   const struct last_stack_row *row)
{
    struct stack_node *node = catalogue_item(
        nodes, &(struct stack_node){caller, line->function, takes_any_line ? NULL : line,
                                    .first_line = line, .last_line = line->number});
    if (!node)
        return NULL;
    add_member(&node->members, row);
    if (!node->first_line->file)
        node->first_line = line;
    if (line->file == node->first_line->file) {
        node->first_line = line->number < node->first_line->number ? line : node->first_line;
        node->last_line = (int64_t)figure_max(node->last_line, line->number);
    }
    return node;
}

/* How many of the innermost frames of a thread that moves say nothing about its loop. */
static size_t count_passing_frames(const struct stack_frames *frames)
{
    struct own_call own = own_call_of(frames->path);
    bool keeps_entry = own.entry && own.entry->name && own.entry->origin != ORIGIN_SYSTEM;
    size_t count = 0, inside_entry = 0;
    for (const struct call_path *step = frames->path; own.step && step != own.step;
         step = step->caller, count++)
        inside_entry = step->line->function == own.entry ? count : inside_entry;
    return keeps_entry ? inside_entry : count;
}

static void add_to_tree(struct stack_tree *tree, struct catalogue *nodes, struct last_stack *stack)
{
    static const struct code_function unknown_function;
    static const struct code_line gap = {&unknown_function, NULL, UNKNOWN};
    const struct stack_frames *frames = stack->frames;
    const struct last_stack_row *row = stack->row;
    bool moves = row->is_old || stack->activity == LAST_COMPUTE || stack->activity == LAST_POLLING;
    size_t inner = moves ? count_passing_frames(frames) : 0;
    const struct stack_node *caller =
        frames->count && !frames->is_whole ? add_call(nodes, NULL, &gap, false, row) : NULL;
    /* A line repeats in a recursion, and in the functions that a compiler makes of a region. */
    for (size_t index = frames->count; index-- > inner;)
        if (index == inner || frames->lines[index] != frames->lines[index - 1])
            caller = add_call(nodes, caller, frames->lines[index], moves && index == inner, row);
    struct stack_node *group = catalogue_item(
        nodes, &(struct stack_node){caller, .activity = stack->activity, .is_old = row->is_old,
                                    .detail = row->detail, .age_ns = UNKNOWN, .example = stack});
    if (!group)
        return;
    if (!group->members.threads)
        ARENA_APPEND(nodes->arena, tree->groups, tree->count, group);
    add_member(&group->members, row);
    group->age_ns = (int64_t)figure_max(group->age_ns, row->age_ns);
    stack->group = group;
}

static int by_interest(const void *left, const void *right)
{
    const struct stack_node *a = *(void *const *)left, *b = *(void *const *)right;
    int order = figure_order(a->activity == LAST_IDLE, b->activity == LAST_IDLE);
    if (!order)
        order = figure_order(a->activity >= LAST_OPENMP, b->activity >= LAST_OPENMP);
    if (!order)
        order = figure_order(a->members.threads, b->members.threads);
    return order ? order : figure_order(a->example - b->example, 0);
}

static void sort_groups(struct stack_tree *tree, size_t first_number)
{
    if (tree->count)
        qsort(tree->groups, tree->count, sizeof(void *), by_interest);
    for (size_t index = 0; index < tree->count; index++)
        tree->groups[index]->number = first_number + index;
}

struct last_stacks last_stacks_analyse(const struct code *code, const struct job_summary *job,
                                       struct arena *arena)
{
    const struct profile *profile = code->profile;
    struct last_stacks all = {
        .items = arena_array(arena, profile->sets[ROWS_LAST_STACKS].count, sizeof *all.items)};
    struct catalogue frames = CATALOGUE_OF(struct stack_frames, lines, arena);
    struct catalogue main_nodes = CATALOGUE_OF(struct stack_node, members, arena);
    struct catalogue other_nodes = CATALOGUE_OF(struct stack_node, members, arena);
    FOR_EACH_ROW (last_stack_row, row, profile, ROWS_LAST_STACKS) {
        const struct stack_frames *own = frames_of(&frames, code_listed_path(code, row->stack));
        if (arena->out_of_memory)
            break;
        struct last_stack *stack = &all.items[all.count++];
        *stack = (struct last_stack){row, activity_named(row->activity), own, NULL};
        if (row->thread == 0 || job->row->ranks == 1)
            add_to_tree(&all.main, &main_nodes, stack);
        else
            add_to_tree(&all.others, &other_nodes, stack);
    }
    catalogue_close(&frames, NULL);
    catalogue_close(&main_nodes, NULL);
    catalogue_close(&other_nodes, NULL);
    if (arena->out_of_memory)
        return (struct last_stacks){0};
    sort_groups(&all.main, 0);
    sort_groups(&all.others, all.main.count);
    return all;
}

static int by_thread(const void *key, const void *item)
{
    const struct last_stack_row *a = key, *b = ((const struct last_stack *)item)->row;
    int order = figure_order(a->rank, b->rank);
    return order ? order : figure_order(a->thread, b->thread);
}

const struct last_stack *last_stack_find(const struct last_stacks *stacks, int64_t rank,
                                         int64_t thread)
{
    if (!stacks->count || rank == OTHER_RANKS)
        return NULL;
    return bsearch(&(struct last_stack_row){.rank = rank, .thread = thread}, stacks->items,
                   stacks->count, sizeof *stacks->items, by_thread);
}

struct phrase phrase_stack_node(const struct stack_node *node)
{
    if (!node->function->module)
        return phrase_text(node->caller ? "[unknown code]" : "[unknown callers]");
    struct phrase call = phrase_code_line(node->first_line);
    size_t length = strlen(call.text);
    if (!node->first_line->file || node->last_line <= node->first_line->number)
        return call;
    bool is_bracketed = length && call.text[length - 1] == ')';
    return phrase_format("%.*s-%s%s", (int)length - is_bracketed, call.text,
                         phrase_number(node->last_line).text, is_bracketed ? ")" : "");
}

static struct phrase phrase_detail(const struct stack_node *group)
{
    if (group->activity == LAST_MPI || group->activity == LAST_POLLING)
        return phrase_format(" %s", phrase_text(group->detail ? group->detail : "MPI").text);
    /* The first of them would only say "asleep" again. */
    for (size_t reason = 1; reason < COUNT_OF(reasons); reason++)
        if (name_order(reasons[reason].name, group->detail) == 0)
            return phrase_format(" (%s)", reasons[reason].words);
    return (struct phrase){""};
}

struct phrase phrase_group_activity(const struct stack_node *group)
{
    struct phrase activity =
        phrase_format("%s%s", activities[group->activity].words, phrase_detail(group).text);
    return group->is_old ? phrase_format("%s, as of %s%s earlier", activity.text,
                                         group->members.threads > 1 ? "up to " : "",
                                         phrase_time(group->age_ns).text)
                         : activity;
}
