/* The call stacks of an incomplete job, for scripts. People get the tree in text/hang_stacks.c. */
#include "report/tables/last_stacks.h"

#include "report/tables/cells.h"
#include "report/tables/subjects.h"

ROW_FUNCTION(describe_frame, const struct code_line *line)
{
    struct source_place place = code_line_place(line);
    put_place(row, NULL, &place);
    PUT(row, "library", NULL, FLAG(line->function->is_library));
}

static void put_frames(struct table_row *row, const struct last_stack *stack)
{
    const struct stack_frames *frames = stack ? stack->frames : &(struct stack_frames){0};
    PUT(row, "stack", NULL, LIST(POINTERS(frames->lines, frames->count, describe_frame)));
}

static void put_activity(struct table_row *row, const struct last_stack *stack)
{
    PUT(row, "activity", NULL, TEXT(stack->row->activity));
    PUT(row, "detail", NULL, TEXT(stack->row->detail));
    PUT(row, "old", NULL, FLAG(stack->row->is_old));
    PUT(row, "whole", NULL, FLAG(stack->frames->is_whole));
}

void put_last_stack(struct table_row *row, int64_t rank, int64_t thread)
{
    const struct last_stack *stack = last_stack_find(&row->analysis->last_stacks, rank, thread);
    put_frames(row, stack);
    if (!stack) {
        PUT(row, "last_seen", NULL, NO_OBJECT);
        return;
    }
    size_t object = row_open_object(row, "last_seen");
    put_activity(row, stack);
    PUT(row, "age_s", NULL, TIME(stack->row->age_ns));
    PUT(row, "group", NULL, NUMBER((int64_t)stack->group->number));
    row_close_object(row, object);
}

ROW_FUNCTION(describe_group, const struct stack_node *group)
{
    PUT(row, "group", NULL, NUMBER((int64_t)group->number), .role = CELL_KEY);
    put_rank_and_thread(row, group->example->row->rank, group->example->row->thread);
    PUT(row, "threads", NULL, COUNT(group->members.threads));
    put_activity(row, group->example);
    put_frames(row, group->example);
}

struct thread_frame {
    const struct last_stack *stack;
    size_t depth;
};

ROW_FUNCTION(describe_thread_frame, const struct thread_frame *frame)
{
    const struct last_stack *stack = frame->stack;
    put_rank_and_thread(row, stack->row->rank, stack->row->thread);
    PUT(row, "group", NULL, NUMBER((int64_t)stack->group->number));
    PUT(row, "depth", NULL, NUMBER((int64_t)frame->depth), .role = CELL_KEY);
    describe_frame(row, stack->frames->lines[frame->depth]);
}

void last_stack_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct last_stacks *all = &analysis->last_stacks;
    size_t group_count = all->main.count + all->others.count, frame_count = 0;
    for (size_t index = 0; index < all->count; index++)
        frame_count += all->items[index].frames->count;
    const struct stack_node **groups = arena_array(&tables->arena, group_count, sizeof(void *));
    struct thread_frame *frames = arena_array(&tables->arena, frame_count, sizeof *frames);
    if (!groups || !frames)
        return;
    struct thread_frame *next = frames;
    for (size_t index = 0; index < all->count; index++) {
        const struct last_stack *stack = &all->items[index];
        groups[stack->group->number] = stack->group;
        for (size_t depth = 0; depth < stack->frames->count; depth++)
            *next++ = (struct thread_frame){stack, depth};
    }
    ADD_TABLE(tables, "stack_groups", "stack_group", NULL,
              POINTERS(groups, group_count, describe_group));
    ADD_TABLE(tables, "threads.stack", "stack_frame", NULL,
              ITEMS(frames, frame_count, describe_thread_frame), .form = TABLE_NESTED);
}
