#include "report/trace/trace_analysis.h"

#include "common/base/text.h"
#include "common/sources/mpi/rows.h"
#include "report/trace/following.h"
#include "report/trace/matching.h"

#include <stdlib.h>
#include <string.h>

/* No two of them are alike. */
struct sorted_sites {
    struct traced_site **items;
    size_t count;
};

static bool has_openmp(const struct profile *profile)
{
    FOR_EACH_ROW (trace_site_row, site, profile, ROWS_TRACE_SITES)
        if (strcmp(site->kind, trace_kind_names[TRACED_OPENMP]) == 0)
            return true;
    return false;
}

bool traced_run_is_possible(const struct profile *profile)
{
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    return profile_has_trace(profile) && (job->ranks > 1 || has_openmp(profile));
}

static int by_site(const void *left, const void *right)
{
    return traced_site_order(*(struct traced_site *const *)left,
                             *(struct traced_site *const *)right);
}

static struct traced_site **find_site(struct sorted_sites sites, const char *name,
                                      struct source_place place)
{
    const struct traced_site *wanted = &(struct traced_site){.name = name, .place = place};
    return bsearch((const void *)&wanted, (void *)sites.items, sites.count, sizeof(void *),
                   by_site);
}

/* A trace cannot tell a nap between two polls from work, but the profile has. */
static void find_polling_loops(const struct profile *profile, struct sorted_sites sites,
                               struct arena *arena)
{
    double *lead_ns = arena_array(arena, sites.count, sizeof *lead_ns);
    FOR_EACH_ROW (mpi_wait_row, row, profile, ROWS_MPI_WAITS) {
        if (!lead_ns || strcmp(row->manner, "blocked") == 0)
            continue;
        struct traced_site **found =
            find_site(sites, row->name, place_of(profile, row->module, row->offset));
        if (!found)
            continue;
        double ns = (double)row->time_ns + (double)row->between_ns;
        lead_ns[found - sites.items] += strcmp(row->manner, "polled") == 0 ? -ns : ns;
        (*found)->only_polls = lead_ns[found - sites.items] > 0;
    }
}

static void find_file_collectives(const struct profile *profile, struct sorted_sites sites)
{
    FOR_EACH_ROW (mpi_file_wait_row, row, profile, ROWS_MPI_FILE_WAITS) {
        struct traced_site **found =
            find_site(sites, row->name, place_of(profile, row->module, row->offset));
        if (found)
            (*found)->hides_partners = true;
    }
}

static bool synchronises_window(const char *name)
{
    const char *rest = text_starts_with(name, "MPI_Win_") ? name + strlen("MPI_Win_") : NULL;
    return rest && text_has_word("fence start complete wait lock unlock flush free", rest,
                                 strcspn(rest, "_"));
}

static void list_sites(struct following *following, const struct profile *profile)
{
    const struct trace *trace = following->matching->trace;
    struct traced_site *all = arena_array(following->arena, trace->site_count, sizeof *all);
    struct sorted_sites sorted = {arena_array(following->arena, trace->site_count, sizeof(void *)),
                                  0};
    following->sites = arena_array(following->arena, trace->site_count, sizeof(void *));
    if (following->arena->out_of_memory)
        return;
    for (size_t index = 0; index < trace->site_count; index++) {
        const struct trace_site *site = &trace->sites[index];
        all[index] = (struct traced_site){site->name, place_of(profile, site->module, site->offset),
                                          site->kind == TRACED_MPI,
                                          .hides_partners = synchronises_window(site->name)};
        sorted.items[index] = &all[index];
    }
    qsort((void *)sorted.items, trace->site_count, sizeof(void *), by_site);
    for (size_t index = 0; index < trace->site_count; index++) {
        struct traced_site *site = sorted.items[index];
        if (!sorted.count || traced_site_order(site, sorted.items[sorted.count - 1]) != 0)
            sorted.items[sorted.count++] = site;
        following->sites[site - all] = sorted.items[sorted.count - 1];
    }
    find_polling_loops(profile, sorted, following->arena);
    find_file_collectives(profile, sorted);
}

static void list_ranks_and_threads(struct following *following)
{
    const struct trace *trace = following->matching->trace;
    struct traced_run *run = following->run;
    run->ranks = arena_array(following->arena, trace->rank_count, sizeof *run->ranks);
    struct followed_thread *next = following->threads =
        arena_array(following->arena, following->matching->parts->thread_count, sizeof *next);
    for (; run->ranks && next && run->rank_count < trace->rank_count; run->rank_count++) {
        const struct trace_rank *rank = &trace->ranks[run->rank_count];
        run->ranks[run->rank_count].rank = rank->rank;
        run->has_gaps |= rank->has_gaps;
        for (size_t index = 0; index < rank->thread_count; index++)
            *next++ =
                (struct followed_thread){run->rank_count, rank->threads[index], .end_ns = NO_TIME};
    }
}

static void follow(struct following *following, const struct code *code)
{
    const struct matching *matching = following->matching;
    struct traced_run *run = following->run;
    *run = (struct traced_run){.mpi = wait_list_open(following->arena),
                               .openmp = wait_list_open(following->arena),
                               .message_count = matching->message_count,
                               .collective_count = matching->collective_count,
                               .unpaired_count = matching->unpaired_count,
                               .most_shift_ns = matching->most_shift_ns,
                               .was_stopped = matching->parts->was_stopped};
    list_sites(following, following->profile);
    list_ranks_and_threads(following);
    if (following->arena->out_of_memory)
        return;
    for (size_t index = 0; index < matching->parts->thread_count; index++)
        message_waits_find(following, &following->threads[index]);
    bool has_teams = has_openmp(following->profile);
    for (size_t index = 0; has_teams && index < run->rank_count; index++)
        thread_waits_find(following, index);
    wait_list_close(&run->mpi);
    wait_list_close(&run->openmp);
    if (!following->arena->out_of_memory && !matching->trace->problem[0])
        critical_path_find(following, code);
    for (size_t index = 0; index < matching->parts->thread_count; index++) {
        free(following->threads[index].dependences);
        free(following->threads[index].spans);
    }
}

const struct traced_run *traced_run_read(const struct profile *profile, const char *profile_path,
                                         const struct code *code, struct traced_scope scope,
                                         struct arena *arena)
{
    struct traced_run *run = arena_array(arena, 1, sizeof *run);
    if (!run)
        return NULL;
    struct trace trace;
    struct matching matching = {0};
    if (trace_open(&trace, profile, profile_path) &&
        matching_open(&matching, &trace, profile, matching_default_limit_bytes()))
        follow(&(struct following){run, profile, &matching, scope, .arena = arena}, code);
    if (trace.problem[0])
        *run = (struct traced_run){.problem = arena_copy_text(arena, trace.problem)};
    matching_close(&matching);
    trace_close(&trace);
    return arena->out_of_memory ? NULL : run;
}
