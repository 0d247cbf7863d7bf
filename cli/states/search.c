#include "cli/states/search.h"

#include "cli/snapshots/folder.h"
#include "cli/states/recovered.h"
#include "cli/states/snapshot_states.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/output/writer_pipe.h"
#include "report/base/same_file.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Which snapshots to take: those of a name, of an `mpiprof run`, or else all. */
struct wanted {
    const char *name; /* a prefix, or a batch job's number */
    int64_t supervisor;
    uint64_t run_started_unix_ns;
};

static const char *folder_of(const char *path, char copy[PATH_MAX])
{
    text_copy(copy, PATH_MAX, path);
    return dirname(copy);
}

/* Hosts may mount one folder at different paths, so it counts where the snapshots were found. */
static bool is_prefix(const char *name, const char *prefix, const char *found_at)
{
    char named[PATH_MAX], other[PATH_MAX];
    const char *folder = folder_of(name, named);
    return strcmp(text_base_name(name), text_base_name(prefix)) == 0 &&
           (are_one_file(folder, folder_of(prefix, other)) ||
            (found_at && are_one_file(folder, folder_of(found_at, other))));
}

static bool is_batch_job(const char *name, const char *batch_job)
{
    /* PBS has a server's name after the number. */
    return name[0] && text_starts_with(batch_job, name) && strchr(".", batch_job[strlen(name)]);
}

static bool header_matches(const struct snapshot_header *header, const struct wanted *wanted,
                           const char *folder)
{
    if (wanted->supervisor)
        return header->supervisor == wanted->supervisor &&
               header->run_started_unix_ns == wanted->run_started_unix_ns;
    return !wanted->name || is_batch_job(wanted->name, header->batch_job) ||
           is_batch_job(wanted->name, header->batch_task) ||
           is_prefix(wanted->name, header->prefix, folder);
}

static bool folder_matches(const char *folder, const struct wanted *wanted)
{
    glob_t files = snapshot_folder_files(folder);
    bool matches = !wanted->name && !wanted->supervisor, may_match = true;
    for (size_t index = 0; !matches && may_match && index < files.gl_pathc; index++) {
        struct snapshot_header header;
        if (snapshot_read_header(files.gl_pathv[index], &header))
            continue;
        matches = header_matches(&header, wanted, folder);
        may_match = header.prefix_varies && wanted->name;
    }
    globfree(&files);
    return matches;
}

/* Releases the list. Returns whether any matched. */
static bool add_folders(struct state_scan *scan, glob_t folders, const struct wanted *wanted)
{
    bool any = false;
    for (size_t index = 0; index < folders.gl_pathc; index++) {
        char folder[PATH_MAX];
        if (realpath(folders.gl_pathv[index], folder) && snapshot_folder_is_own(folder) &&
            folder_matches(folder, wanted)) {
            scan_add_snapshots(scan, folder, 0);
            any = true;
        }
    }
    globfree(&folders);
    return any;
}

static bool job_is_named(const struct found_job *job, const char *name)
{
    struct destination destination;
    struct prefix prefix;
    if (!job_destination(job, &destination))
        return false;
    destination_prefix(&destination, 0, &prefix);
    return is_batch_job(name, job->states->batch_job) || is_prefix(name, prefix.path, NULL);
}

static bool add_local_jobs(struct state_scan *scan, const char *name)
{
    struct state_scan all = {.is_quiet = true};
    bool any = false;
    scan_add(&all, "");
    jobs_group(&all);
    for (size_t index = 0; index < all.job_count; index++) {
        const struct found_job *job = &all.jobs[index];
        if (!job_is_named(job, name))
            continue;
        for (size_t rank = 0; rank < job->count; rank++)
            scan_add(scan, job->states[rank].path);
        any = true;
    }
    scan_release(&all);
    return any;
}

static bool is_snapshot_folder(const char *path, char real[PATH_MAX])
{
    const char *ending = realpath(path, real) ? strrchr(real, '.') : NULL;
    return ending && strcmp(ending, SNAPSHOT_FOLDER_ENDING) == 0;
}

static bool add_named(struct state_scan *scan, const char *name)
{
    char path[PATH_MAX];
    if (is_snapshot_folder(name, path)) {
        scan_add_snapshots(scan, path, 0);
        return true;
    }
    bool is_here = add_local_jobs(scan, name);
    struct wanted wanted = {.name = name};
    bool any = add_folders(scan, snapshot_folders_in(folder_of(name, path)), &wanted);
    if (!any && strchr(name, '/'))
        any = add_folders(scan, snapshot_folders_in("."), &wanted);
    if (isdigit((unsigned char)name[0]))
        any |= add_folders(scan, snapshot_folders_of_batch_jobs(), &wanted);
    return any || is_here;
}

static bool has_writer_here(const struct found_job *job, const struct destination *destination)
{
    char pipe[PATH_MAX];
    return job->states->has_file && writer_pipe_path(destination, job->states->path, pipe) &&
           access(pipe, F_OK) == 0;
}

static void add_other_hosts(struct state_scan *scan, const struct destination *destination,
                            bool has_writer)
{
    char folder[PATH_MAX], real[PATH_MAX];
    bool is_new = false;
    /* The hosts of a young job have yet to write, but they do look for requests. */
    if ((snapshot_folder_find(destination, folder) ||
         (has_writer && snapshot_folder_make(destination, folder, &is_new))) &&
        realpath(folder, real)) {
        if (is_new && destination->batch_job[0])
            snapshot_folder_link(real);
        scan_add_snapshots(scan, real, destination->ranks);
    }
}

/* A host's writer may have been killed before it could remove its snapshot. */
static void drop_reported_jobs(struct state_scan *scan)
{
    size_t kept = 0;
    for (size_t index = 0; index < scan->job_count; index++) {
        const struct found_job *job = &scan->jobs[index];
        struct destination destination;
        struct prefix prefix;
        bool is_suspect =
            !job->running && job->snapshot_folder && job_destination(job, &destination);
        if (is_suspect)
            destination_prefix(&destination, 0, &prefix);
        if (is_suspect && replacing_has_final_report(&prefix))
            job_remove_files(job);
        else
            scan->jobs[kept++] = *job;
    }
    scan->job_count = kept;
}

void jobs_group_with_snapshots(struct state_scan *scan)
{
    jobs_group(scan);
    /* Adding states moves them, so the jobs are all looked at first. */
    struct lacking {
        struct destination destination;
        bool has_writer;
    } *lacking = NULL;
    size_t count = 0;
    for (size_t index = 0; index < scan->job_count; index++) {
        const struct found_job *job = &scan->jobs[index];
        if (((int64_t)job->count == job->states->ranks && !job->unknown) || !job->states->is_ours)
            continue;
        struct lacking *more = reallocarray(lacking, count + 1, sizeof *more);
        lacking = more ? more : lacking;
        if (more && job_destination(job, &more[count].destination)) {
            more[count].has_writer = has_writer_here(job, &more[count].destination);
            count++;
        }
    }
    for (size_t index = 0; index < count; index++)
        add_other_hosts(scan, &lacking[index].destination, lacking[index].has_writer);
    free(lacking);
    jobs_group(scan);
    drop_reported_jobs(scan);
}

void scan_add_supervised(struct state_scan *scan, int64_t supervisor, uint64_t run_started_unix_ns)
{
    struct wanted wanted = {.supervisor = supervisor, .run_started_unix_ns = run_started_unix_ns};
    struct destination destination;
    char folder[PATH_MAX], parent[PATH_MAX];
    destination_init(&destination);
    snapshot_folder_find(&destination, folder);
    if (!add_folders(scan, snapshot_folders_in(folder_of(folder, parent)), &wanted))
        add_folders(scan, snapshot_folders_of_batch_jobs(), &wanted);
}

void jobs_find_named(struct state_scan *scan, const char *name)
{
    settings_load_quietly(environ);
    add_named(scan, name);
    jobs_group_with_snapshots(scan);
}

static void add_word(struct state_scan *scan, const char *word)
{
    if (add_named(scan, word))
        return;
    if (access(word, F_OK) != 0) {
        scan->refused++;
        if (!scan->is_quiet)
            message_print(
                "cannot use %s: there is no such folder, and no unfinished job with that "
                "prefix or number. A job on other hosts is found once it has run for 5 s.",
                word);
        return;
    }
    scan_add(scan, word);
    add_folders(scan, snapshot_folders_in(word), &(struct wanted){0});
}

static bool keep_chosen(struct state_scan *scan, const char *typed)
{
    char *rest;
    int64_t pid = strtoll(typed, &rest, 10);
    size_t kept = 0;
    for (size_t index = 0; index < scan->job_count; index++) {
        const struct found_state *first = scan->jobs[index].states;
        if ((!*rest && first->pid == pid) || is_batch_job(typed, first->batch_job))
            scan->jobs[kept++] = scan->jobs[index];
    }
    scan->job_count = kept;
    if (!kept && !scan->is_quiet)
        message_print("there is no job %s here. `mpiprof status` lists the jobs.", typed);
    return kept > 0;
}

bool jobs_find(struct state_scan *scan, char **words, const char *chosen)
{
    (scan->is_quiet ? settings_load_quietly : settings_load)(environ);
    if (!*words) {
        scan_add(scan, "");
        add_folders(scan, snapshot_folders_in("."), &(struct wanted){0});
    }
    if (!*words && chosen)
        add_folders(scan, snapshot_folders_of_batch_jobs(), &(struct wanted){.name = chosen});
    for (; *words; words++)
        add_word(scan, *words);
    jobs_group_with_snapshots(scan);
    return !chosen || keep_chosen(scan, chosen);
}
