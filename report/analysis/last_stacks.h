/* The call stack of each thread of an incomplete job, and those stacks merged into prefix trees. */
#ifndef MPIPROF_REPORT_ANALYSIS_LAST_STACKS_H
#define MPIPROF_REPORT_ANALYSIS_LAST_STACKS_H

#include "common/sources/last_stacks/rows.h"
#include "report/analysis/job.h"
#include "report/analysis/samples/code.h"
#include "report/base/rank_list.h"

/* The threads whose stacks pass through a node. */
struct stack_members {
    int64_t threads;
    struct rank_list ranks;   /* without the folded ones */
    struct rank_list numbers; /* of the first rank's threads */
    int64_t folded_threads;
    int64_t last_rank;
};

/* A call, or at the end of each branch a group: the threads that share a stack and an activity.
 * Calls are told apart by function and line. A thread that runs or polls is soon somewhere else in
 * its loop, so there the last call stands for all lines of its function, and a library's inner
 * calls are left out. */
struct stack_node {
    const struct stack_node *caller;
    const struct code_function *function; /* NULL in a group */
    const struct code_line *line;         /* NULL if it stands for several */
    int64_t activity, is_old;             /* these and the next are a group's */
    const char *detail;

    struct stack_members members;
    const struct code_line *first_line; /* the lowest that was seen */
    int64_t last_line;
    int64_t age_ns; /* the greatest */
    size_t number;  /* of a group, in the job */
    const struct last_stack *example;
};

/* The odd ones out are the likely cause, so groups that wait for nobody come first, and small ones
 * before large. */
struct stack_tree {
    struct stack_node **groups;
    size_t count;
};

/* The innermost first. */
struct stack_frames {
    const struct call_path *path;
    const struct code_line **lines;
    size_t count;
    bool is_whole; /* it reaches the thread's start */
};

struct last_stack {
    const struct last_stack_row *row;
    enum last_activity activity;
    const struct stack_frames *frames; /* its path is NULL if the stack is unknown */
    const struct stack_node *group;
};

struct last_stacks {
    struct last_stack *items; /* by rank and thread */
    size_t count;
    /* Of the ranks' main threads, and of the rest. A job of one rank has all in the first. */
    struct stack_tree main, others;
};

struct last_stacks last_stacks_analyse(const struct code *code, const struct job_summary *job,
                                       struct arena *arena);

/* NULL if there is none, as for the folded ranks, which have several. */
const struct last_stack *last_stack_find(const struct last_stacks *stacks, int64_t rank,
                                         int64_t thread);

/* "solve (flux.c:52)", or "solve (flux.c:52-60)". Not for a group. */
struct phrase phrase_stack_node(const struct stack_node *node);

/* "inside MPI_Recv", "asleep (child process)" or "running, 3.2 s earlier". */
struct phrase phrase_group_activity(const struct stack_node *group);

#endif
