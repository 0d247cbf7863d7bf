#include "report/analysis/samples/sample.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/stacks.h"
#include "common/sources/sleeps/rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

/* The MPI function that takes most time at a place. A line of Python calls several. */
struct stack_call {
    const char *module;
    int64_t offset;
    const char *function;
    wide_int time_ns, all_ns; /* of that function, and of all */
    const char *latest;
    wide_int latest_ns;
};

struct wait_name {
    const char *function;
    char text[64];
};

struct wait_names {
    struct catalogue calls, names;
    const struct profile *profile;
};

void sample_figures_add(struct sample_figures *sum, struct sample_figures part)
{
    for (size_t at = 0; at < sizeof part; at += sizeof(wide_int))
        figure_add((wide_int *)((char *)sum + at), *(const wide_int *)((const char *)&part + at));
}

int sample_figures_order(const struct sample_figures *a, const struct sample_figures *b)
{
    int order = figure_order(b->time_ns, a->time_ns);
    return order ? order : figure_order(b->events, a->events);
}

/* By the stack's innermost frame, since a site has only some of its stacks taken. */
static struct stack_call *call_of(struct catalogue *calls, const struct profile *profile,
                                  int64_t stack)
{
    const struct stack_row *frame = stack_find(profile, stack);
    return frame && frame->module
               ? catalogue_item(calls, &(struct stack_call){frame->module, .offset = frame->offset})
               : NULL;
}

static void note_mpi_calls(struct catalogue *calls, const struct profile *profile)
{
    /* The rows of a function are neighbours. */
    FOR_EACH_ROW (caller_row, row, profile, ROWS_MPI_CALLERS) {
        struct stack_call *call = call_of(calls, profile, row->stack);
        if (!call)
            continue;
        call->latest_ns =
            numbers_sum(call->latest == row->name ? call->latest_ns : 0, row->time_ns);
        call->latest = row->name;
        figure_add(&call->all_ns, row->time_ns);
        if (call->latest_ns >= call->time_ns) {
            call->function = row->name;
            call->time_ns = call->latest_ns;
        }
    }
}

static const char *name_of_wait(struct wait_names *waits, enum sample_state state, int64_t stack)
{
    const struct stack_call *call =
        state == SAMPLE_MPI ? call_of(&waits->calls, waits->profile, stack) : NULL;
    enum { PART_OF_OTHERS = 20 };
    struct wait_name *name =
        call && call->function && call->all_ns - call->time_ns <= call->all_ns / PART_OF_OTHERS
            ? catalogue_item(&waits->names, &(struct wait_name){call->function, ""})
            : NULL;
    if (name && !name->text[0])
        text_append(name->text, sizeof name->text, "[%s]", name->function);
    return name ? name->text : state_names[state].leaf;
}

static int by_thread(const void *left, const void *right)
{
    const struct sample_row *a = ((const struct sample *)left)->row;
    const struct sample_row *b = ((const struct sample *)right)->row;
    int order = figure_order(a->rank, b->rank);
    if (!order)
        order = figure_order(a->thread, b->thread);
    return order ? order : (a > b) - (a < b);
}

static const struct call_path *path_of(struct code *code, const struct sample_row *row,
                                       const char *leaf, bool whole_stacks)
{
    if (!leaf)
        return code_path_of(code, row->stack);
    return (whole_stacks ? code_wait_under : code_wait_at_line)(code, row->stack, leaf);
}

struct samples samples_gather(struct code *code, bool whole_stacks, struct arena *arena)
{
    const struct profile *profile = code->profile;
    struct samples samples = {
        arena_array(arena, profile->sets[ROWS_SAMPLES].count, sizeof *samples.items), 0};
    if (!samples.items)
        return samples;
    struct wait_names waits = {CATALOGUE_OF(struct stack_call, function, arena),
                               CATALOGUE_OF(struct wait_name, text, arena), profile};
    note_mpi_calls(&waits.calls, profile);
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES) {
        enum sample_state state = state_named(row->state);
        const struct call_path *path =
            path_of(code, row, name_of_wait(&waits, state, row->stack), whole_stacks);
        samples.items[samples.count++] = (struct sample){row, state, path, false};
    }
    catalogue_close(&waits.calls, NULL);
    catalogue_close(&waits.names, NULL);
    if (arena->out_of_memory)
        samples.count = 0;
    qsort(samples.items, samples.count, sizeof *samples.items, by_thread);
    return samples;
}

/* Rows like those of samples, but with a count of 0. Returns how many it made. */
static size_t list_time_off_cpu(const struct profile *profile, struct sample_row *rows)
{
    size_t count = 0;
    FOR_EACH_ROW (sleep_row, sleep, profile, ROWS_SLEEPS)
        rows[count++] = (struct sample_row){sleep->stack, sleep->state, .rank = sleep->rank,
                                            .thread = sleep->thread, .time_ns = sleep->time_ns};
    FOR_EACH_ROW (thread_state_row, time, profile, ROWS_THREAD_STATES) {
        int state = state_named(time->state);
        if (state == THREAD_CPU_WAIT || state == THREAD_UNKNOWN)
            rows[count++] = (struct sample_row){UNKNOWN, time->state, .rank = time->rank,
                                                .thread = time->thread, .time_ns = time->time_ns};
    }
    return count;
}

struct samples samples_with_time_off_cpu(struct samples on_cpu, struct code *code,
                                         bool whole_stacks, struct arena *arena)
{
    const struct profile *profile = code->profile;
    size_t most = profile->sets[ROWS_SLEEPS].count + profile->sets[ROWS_THREAD_STATES].count;
    struct sample_row *rows = arena_array(arena, most, sizeof *rows);
    size_t count = rows ? list_time_off_cpu(profile, rows) : 0;
    struct samples all = {arena_array(arena, on_cpu.count + count, sizeof *all.items), 0};
    if (!all.items)
        return all;
    for (; all.count < on_cpu.count; all.count++)
        all.items[all.count] = on_cpu.items[all.count];
    for (const struct sample_row *row = rows; count > 0; count--, row++) {
        enum sample_state state = state_named(row->state);
        all.items[all.count++] = (struct sample){
            row, state, path_of(code, row, state_names[state].leaf, whole_stacks), true};
    }
    if (arena->out_of_memory)
        all.count = 0;
    qsort(all.items, all.count, sizeof *all.items, by_thread);
    return all;
}
