#include "report/findings/openmp_teams.h"

#include <stdlib.h>

bool construct_is_mutex(const struct construct_row *row)
{
    return text_has_word("critical lock atomic ordered", row->kind, strlen(row->kind));
}

double construct_scheduling_ns(const struct construct_row *row)
{
    return fmax((double)row->scheduling_ns, 0);
}

bool team_has_sample(const struct team *team, const struct sample_row *row)
{
    const struct region_row *region = team->region;
    return row->rank == region->rank && row->region_module == region->module &&
           row->region_offset == region->offset;
}

static bool ends_in_barrier(const struct construct_row *row)
{
    return strcmp(row->kind, "barrier") == 0 || row->closing_wait_ns > 0;
}

static struct location_row region_of(const struct construct_row *row)
{
    if (construct_is_region(row->kind))
        return (struct location_row){.module = row->module, .offset = row->offset};
    return (struct location_row){.module = row->region_module, .offset = row->region_offset};
}

static int by_team(const void *left, const void *right)
{
    const struct construct_row *a = *(const struct construct_row *const *)left;
    const struct construct_row *b = *(const struct construct_row *const *)right;
    int order = figure_order(a->rank, b->rank);
    if (!order)
        order = name_order(region_of(a).module, region_of(b).module);
    return order ? order : figure_order(region_of(a).offset, region_of(b).offset);
}

static void sum_rows(struct team *team, const struct profile *profile)
{
    double most_work_ns = 0, work_ns = 0, members = 0, entries = 0, executions = 0;
    for (size_t index = 0; index < team->count; index++) {
        const struct construct_row *row = team->rows[index];
        *(construct_is_mutex(row) ? &team->mutex_wait_ns : &team->other_wait_ns) +=
            (double)row->wait_ns;
        team->scheduling_ns += construct_scheduling_ns(row);
        if (construct_is_region(row->kind)) {
            team->opener = row;
            team->region = profile_find(
                profile, ROWS_OPENMP_REGIONS,
                &(struct region_row){row->kind, row->module, row->offset, .rank = row->rank});
            double threads = row->thread == OTHER_THREADS ? fmax(team->load->threads - 1, 1) : 1;
            most_work_ns = fmax(most_work_ns, (double)row->work_ns / threads);
            work_ns += (double)row->work_ns;
            members += threads;
            executions += (double)row->count;
        } else if (strcmp(row->kind, "task") == 0) {
            team->tasks += (double)row->count;
            team->task_run_ns += (double)row->time_ns;
            if (!team->longest_task || row->time_ns > team->longest_task->time_ns)
                team->longest_task = row;
        } else if (ends_in_barrier(row)) {
            entries += (double)row->count;
        }
    }
    team->threads = team->region && team->region->most_threads > 0
                        ? (double)team->region->most_threads
                        : team->load->threads;
    team->uneven_work_ns = members * most_work_ns - work_ns;
    team->barriers = executions + entries / team->threads;
}

struct teams teams_gather(const struct diagnosis *diagnosis)
{
    const struct profile *profile = diagnosis->analysis->profile;
    size_t count = 0, most = profile->sets[ROWS_CONSTRUCTS].count;
    const struct construct_row **rows = arena_array(diagnosis->arena, most, sizeof(void *));
    struct teams teams = {arena_array(diagnosis->arena, most, sizeof *teams.items), 0};
    if (!rows || !teams.items)
        return teams;
    FOR_EACH_ROW (construct_row, row, profile, ROWS_CONSTRUCTS)
        if (row->before_init != 1)
            rows[count++] = row;
    qsort((void *)rows, count, sizeof(void *), by_team);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_team(&rows[first], &rows[end]) == 0)
            end++;
        struct team *team = &teams.items[teams.count++];
        *team = (struct team){rows + first, end - first,
                              .load = loads_find(diagnosis->loads, rows[first]->rank)};
        sum_rows(team, profile);
    }
    return teams;
}

bool team_has(const struct team *team, const char *kind)
{
    for (size_t index = 0; index < team->count; index++)
        if (strcmp(team->rows[index]->kind, kind) == 0)
            return true;
    return false;
}
