/* Finds a profile's trace, and makes sure that it is that run's. */
#include "report/trace/reader.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/trace_names.h"
#include "common/sources/regions/rows.h"
#include "report/trace/reader_index.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct trace_row *row_of(const struct profile *profile, int64_t rank)
{
    return profile_find(profile, ROWS_TRACES, &(struct trace_row){.rank = rank});
}

static bool has_ending(const char *name, const char *ending)
{
    size_t length = strlen(name), ending_length = strlen(ending);
    return length >= ending_length && strcmp(name + length - ending_length, ending) == 0;
}

static bool fail_for_other_run(struct trace *trace)
{
    return trace_fail(trace, "the trace in %.700s is of another run than this profile",
                      trace->files->folder);
}

static bool holds_trace(struct trace *trace, const char *folder)
{
    const struct trace_row *first = trace->files->profile->sets[ROWS_TRACES].rows;
    struct trace_header header;
    trace_close_files(trace);
    trace->problem[0] = '\0';
    text_copy(trace->files->folder, sizeof trace->files->folder, folder);
    if (access(folder, F_OK) != 0)
        return trace_fail(trace,
                          "the trace of this profile is not in %.700s. Keep that folder beside the "
                          "profile when you move or copy it",
                          folder);
    if (first->rank == OTHER_RANKS)
        return true;
    return trace_read_header(trace, first->rank, &header) &&
           (header.fingerprint == first->fingerprint || fail_for_other_run(trace));
}

static void name_folder(char folder[PATH_MAX], const char *profile_path)
{
    size_t length = strlen(profile_path);
    length -= has_ending(profile_path, ".json") ? strlen(".json") : 0;
    folder[0] = '\0';
    text_append(folder, PATH_MAX, "%.*s" TRACE_FOLDER_ENDING, (int)length, profile_path);
}

/* For a profile that was renamed without it. */
static bool find_beside(struct trace *trace, const char *profile_path)
{
    char parent[PATH_MAX] = "";
    text_append(parent, sizeof parent, "%.*s", (int)(text_base_name(profile_path) - profile_path),
                profile_path);
    DIR *listing = opendir(parent[0] ? parent : ".");
    bool is_found = false;
    for (const struct dirent *entry; listing && !is_found && (entry = readdir(listing)) != NULL;) {
        char folder[PATH_MAX] = "";
        text_append(folder, sizeof folder, "%s%s", parent, entry->d_name);
        is_found = has_ending(folder, TRACE_FOLDER_ENDING) && holds_trace(trace, folder);
    }
    if (listing)
        closedir(listing);
    return is_found;
}

static bool find_folder(struct trace *trace, const char *profile_path)
{
    char folder[PATH_MAX], linked[PATH_MAX];
    name_folder(folder, profile_path);
    /* The last try is for its account of the problem. */
    return holds_trace(trace, folder) || find_beside(trace, profile_path) ||
           (realpath(profile_path, linked) && find_beside(trace, linked)) ||
           holds_trace(trace, folder);
}

/* A named region that the profile lacks was found to be none. */
static void add_site(struct trace *trace, const struct trace_site_row *row)
{
    struct trace_site site = {(uint64_t)row->site, trace->site_count, TRACED_MPI, row->name,
                              row->module,         row->offset,       row->region};
    while (site.kind < TRACED_KIND_COUNT && strcmp(row->kind, trace_kind_names[site.kind]) != 0)
        site.kind++;
    const struct named_region_row *region =
        profile_find(trace->files->profile, ROWS_NAMED_REGIONS,
                     &(struct named_region_row){.region = row->region});
    if (site.kind == TRACED_REGION)
        site.name = region ? region->name : NULL;
    if (!site.number || !site.name || site.kind == TRACED_KIND_COUNT)
        return;
    struct table_entry *entry = table_claim(&trace->files->sites, site.number);
    trace->files->arena.out_of_memory |= !entry;
    trace->sites[trace->site_count] = site;
    if (entry)
        entry->value = &trace->sites[trace->site_count++];
}

static bool add_sites(struct trace *trace)
{
    struct trace_files *files = trace->files;
    trace->sites = arena_array(&files->arena, files->profile->sets[ROWS_TRACE_SITES].count,
                               sizeof *trace->sites);
    FOR_EACH_ROW (trace_site_row, row, files->profile, ROWS_TRACE_SITES)
        if (trace->sites)
            add_site(trace, row);
    return !files->arena.out_of_memory || trace_fail_for_memory(trace);
}

/* Returns the file's fingerprint, or UNKNOWN on a failure. */
static wide_int add_rank(struct trace *trace, int64_t rank, const struct trace_row *row)
{
    struct trace_files *files = trace->files;
    struct trace_header header;
    if (!trace_read_header(trace, rank, &header) ||
        (row && header.fingerprint != row->fingerprint && !fail_for_other_run(trace)))
        return UNKNOWN;
    size_t index = trace->rank_count, count = index;
    ARENA_APPEND(&files->arena, files->ranks, count, (struct rank_file){.blocks = NULL});
    if (!files->arena.out_of_memory)
        ARENA_APPEND(&files->arena, trace->ranks, trace->rank_count,
                     (struct trace_rank){.rank = rank, .has_gaps = row && row->dropped_events});
    if (files->arena.out_of_memory) {
        trace_fail_for_memory(trace);
        return UNKNOWN;
    }
    table_init(&files->ranks[index].paths);
    return trace_index_rank(trace, index, &header) ? (wide_int)header.fingerprint : UNKNOWN;
}

/* The row of the folded ranks has the sum of their fingerprints. Only that tells whether one with
 * no file was traced. */
static bool add_ranks(struct trace *trace)
{
    const struct profile *profile = trace->files->profile;
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    const struct trace_row *folded = row_of(profile, OTHER_RANKS);
    if (!folded) {
        FOR_EACH_ROW (trace_row, row, profile, ROWS_TRACES)
            if (add_rank(trace, row->rank, row) == UNKNOWN)
                return false;
        return true;
    }
    wide_int sum = 0;
    int64_t first_absent = UNKNOWN;
    for (int64_t rank = 0; rank < job->ranks; rank++) {
        const struct trace_row *row = row_of(profile, rank);
        if (!row && profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = rank}))
            continue;
        if (!row && trace_lacks_file(trace, rank)) {
            first_absent = first_absent == UNKNOWN ? rank : first_absent;
            continue;
        }
        wide_int fingerprint = add_rank(trace, rank, row);
        if (fingerprint == UNKNOWN)
            return false;
        sum += row ? 0 : fingerprint;
    }
    if (sum == folded->fingerprint)
        return true;
    /* For its account of the problem. */
    if (first_absent != UNKNOWN)
        trace_read_header(trace, first_absent, &(struct trace_header){0});
    return fail_for_other_run(trace);
}

bool trace_open(struct trace *trace, const struct profile *profile, const char *profile_path)
{
    *trace = (struct trace){.files = calloc(1, sizeof *trace->files)};
    if (!trace->files)
        return trace_fail_for_memory(trace);
    trace->files->profile = profile;
    table_init(&trace->files->sites);
    table_init(&trace->files->communicators);
    if (!profile_has_trace(profile))
        return trace_fail(trace, "this profile has no trace. Only the final report of a job that "
                                 "ran with --trace has one");
    return find_folder(trace, profile_path) && add_sites(trace) && add_ranks(trace);
}

void trace_close(struct trace *trace)
{
    struct trace_files *files = trace->files;
    if (!files)
        return;
    trace_close_files(trace);
    for (size_t index = 0; index < trace->rank_count; index++) {
        free(files->ranks[index].blocks);
        table_release(&files->ranks[index].paths);
    }
    table_release(&files->sites);
    table_release(&files->communicators);
    arena_release(&files->arena);
    free(files);
    trace->files = NULL;
    trace->rank_count = trace->site_count = trace->communicator_count = 0;
}

const struct trace_communicator *trace_find_communicator(const struct trace *trace, uint64_t number)
{
    uintptr_t known = (uintptr_t)table_find(&trace->files->communicators, number);
    return known ? &trace->communicators[known - 1] : NULL;
}
